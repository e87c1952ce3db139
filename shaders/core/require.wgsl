// Reports a count that is larger than the room for it. The largest such count is kept.
let needed = resolve(source[count.word], count);
let found = resolve(room_source[room.word], room);
if needed > found && needed > status[settings.slot] {
    status[0] = 1u;
    status[settings.slot] = needed;
    status[settings.slot + 1u] = found;
}
if needed > found && settings.excess_slot != 0u {
    status[settings.excess_slot] = needed;
}
append_to_log(needed > found);
