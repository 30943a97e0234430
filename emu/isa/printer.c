#include "isa/printer.h"

#include "base/error.h"
#include "base/text.h"

struct printer {
    csh capstone;
    cs_insn *scratch;
};

struct printer *printer_open(cs_arch architecture, cs_mode mode)
{
    struct printer *printer = NEW(struct printer);
    cs_err status = cs_open(architecture, mode, &printer->capstone);
    if (status != CS_ERR_OK)
        fatal("Capstone cannot disassemble the program: %s", cs_strerror(status));
    printer->scratch = cs_malloc(printer->capstone);
    return printer;
}

void printer_close(struct printer *printer)
{
    cs_free(printer->scratch, 1);
    cs_close(&printer->capstone);
    free(printer);
}

bool printer_print(struct printer *printer, const uint8_t *code, size_t length, uint64_t address,
                   struct instruction_text *text)
{
    const cs_insn *found = printer->scratch;
    if (!cs_disasm_iter(printer->capstone, &code, &length, &address, printer->scratch) || length != 0)
        return false;
    snprintf(text->text, sizeof text->text, "%.31s%s%.127s", found->mnemonic, *found->op_str ? " " : "",
             found->op_str);
    return true;
}
