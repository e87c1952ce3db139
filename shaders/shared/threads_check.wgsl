const_assert countOneBits(WORKGROUP_THREADS) == 1u || WORKGROUP_THREADS % 128u == 0u; // `collectives` needs whole subgroups
