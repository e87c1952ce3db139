// Publishes the number of marks as the length of `output`, or as its first item.
@if(IS_LENGTH) output_set_len(marks_among(items));
@else output[0] = marks_among(items);
