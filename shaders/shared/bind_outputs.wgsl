// Never runs. It only binds these buffers, so that the graph checks that they are distinct.
key_output[0] = 0u;
value_output[0] = 0u;
@if(HAS_INPUT) _ = value_input[0];
