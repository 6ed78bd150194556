/* The vector layer, the ops and the drivers, for one ISA and dtype (see vec/types.h). */
#pragma once

#include "kernels/loops/extreme.h"
#include "kernels/loops/map.h"
#include "kernels/loops/sum_float.h"
#include "kernels/loops/sum_integer.h"
#include "kernels/ops/arithmetic.h"
#include "kernels/ops/select.h"
#include "kernels/ops/sqrt.h"
