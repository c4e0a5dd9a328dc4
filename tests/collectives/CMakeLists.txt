garray_add_suite(collectives SOURCES support.c results.c steps.c callbacks.c
  LAUNCHES 1 2 3 11 2x2-agent 3x3,1,2-rma 5-agent-apart)

garray_add_suite(collectives-mismatches SOURCES support.c mismatches.c LAUNCHES 2 2x1-agent)
garray_add_launches(collectives-one-mismatch
  COMMAND test-collectives-mismatches the_last_rank_is_in_another_call LAUNCHES 11 3x2-agent
  EXPECT "same collective calls.*(GA_Sync and .*GA_Dgop|GA_Dgop .* and .*GA_Sync)")

garray_add_suite(collectives-costs SOURCES support.c costs.c LAUNCHES 12 5-agent-apart)
garray_add_launches(collectives-costs COMMAND test-collectives-costs LAUNCHES 64 64-agent
  LABELS slow)

garray_add_suite(collectives-supply SOURCES support.c supply.c LAUNCHES 2 2-rma-apart
  ENVIRONMENT GA_CROSSOVER=0 LABELS slow)
