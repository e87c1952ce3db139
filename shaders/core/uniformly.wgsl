// Gives every invocation the `word` of the first, as a value that counts as uniform.

var<workgroup> gexec_shared_word: u32;

fn gexec_uniformly(word: u32, thread: u32) -> u32 {
    if thread == 0u {
        gexec_shared_word = word;
    }
    return workgroupUniformLoad(&gexec_shared_word);
}
