#include "profile/recording/ledger.h"

struct account *ledger_account(struct ledger *ledger, uint32_t owner, uint32_t context)
{
    struct account *account = map_get(&ledger->by_key, pair_key(owner, context));
    if (!account) {
        account = POOL_NEW(&ledger->pool, struct account);
        account->owner = owner;
        account->context = context;
        map_put(&ledger->by_key, pair_key(owner, context), account);
        *array_push(&ledger->accounts) = account;
    }
    return account;
}

void ledger_clear(struct ledger *ledger)
{
    free(ledger->accounts.items);
    map_clear(&ledger->by_key);
    pool_clear(&ledger->pool);
    *ledger = (struct ledger){0};
}
