/* What `order` and `flush-subnormals` allow for an op whose arithmetic kbench cannot see. Both are
 * found by running its reference again on changed inputs. */
#pragma once

#include "engine/stage.h"
#include "judge/judge.h"

/* Judges one output that is not the reference's. */
void judge_with_leeway(struct stage *stage, const struct solution *solution,
                       struct judged_output output, const struct contract *contract,
                       struct finding *finding);
