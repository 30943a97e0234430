/* Refuses what a model cannot do, before anything runs. */
#pragma once

#include "sim/simulation.h"

bool request_suits_model(const struct simulation_request *request, struct error *error);
