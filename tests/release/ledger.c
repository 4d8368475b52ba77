/* A subject for the tests that hold a release. Its spec, ledger.tacit, is as 0.1.0 wrote it. */
#include <stdlib.h>
#include <string.h>

enum side { DEBIT, CREDIT };
typedef struct {
  int count, limit, balance, refused;
  int *amounts;
  char owner[8];
} Ledger;
int opened;

Ledger *ledger_open(int limit, const char *owner) {
  Ledger *l = calloc(1, sizeof *l);
  l->limit = limit;
  l->amounts = calloc(limit, sizeof(int));
  strcpy(l->owner, owner);
  opened++;
  return l;
}

int ledger_post(Ledger *l, enum side side, int amount) {
  if (l->count == l->limit) {
    l->refused += STEP;
    return -1;
  }
  l->amounts[l->count++] = side == CREDIT ? amount : -amount;
  l->balance += l->amounts[l->count - 1];
  return l->count;
}

int fee(int amount) { return amount < 20 ? 1 : amount / FEE; }

int ledger_close(Ledger *l) {
  int balance = l->balance;
  free(l->amounts);
  free(l);
  return balance;
}

int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  Ledger *l = ledger_open(3 + rand() % 20, rand() % 2 ? "cash" : "bank");
  for (int i = 5 + rand() % 30; i > 0; i--) ledger_post(l, rand() % 2, fee(rand() % 90));
  ledger_close(l);
  return argc > 2;
}
