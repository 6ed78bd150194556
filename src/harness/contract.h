/* What a kernel is excused from. All zero asks for everything, bit for bit. */
#pragma once

struct contract {
    unsigned relaxations;
    unsigned ulps;
};
