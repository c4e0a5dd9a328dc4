garray_add_suite(collectives SOURCES support.c results.c steps.c callbacks.c
  LAUNCHES 1 2 3 11 2x2-agent 3x3,1,2-rma 5-agent-apart)

garray_add_suite(collectives-mismatches SOURCES support.c mismatches.c LAUNCHES 2 2x1-agent)
garray_add_launches(collectives-one-mismatch
  COMMAND test-collectives-mismatches the_last_rank_is_in_another_call LAUNCHES 11 3x2-agent
  EXPECT "same collective calls.*(GA_Sync and .*GA_Dgop|GA_Dgop .* and .*GA_Sync)")

foreach(rank first last)
  garray_add_launches(collectives-${rank}-alone
    COMMAND test-collectives-mismatches the_${rank}_rank_makes_a_group_alone LAUNCHES 3 11 2x2-agent
    EXPECT "same collective calls.*(GA_Sync and .*GA_Pgroup_create|GA_Pgroup_create and .*GA_Sync)")
endforeach()
garray_add_launches(collectives-other-lists
  COMMAND test-collectives-mismatches the_ranks_list_a_group_differently LAUNCHES 2 2x1-agent
  EXPECT "same collective calls.*on another group")

garray_add_suite(collectives-costs SOURCES support.c costs.c LAUNCHES 12 5-agent-apart)
garray_add_launches(collectives-costs COMMAND test-collectives-costs LAUNCHES 64 64-agent
  LABELS slow)

garray_add_suite(collectives-supply SOURCES support.c supply.c LAUNCHES 2 2-rma-apart
  ENVIRONMENT GA_CROSSOVER=0 LABELS slow)
