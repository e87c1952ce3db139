# The few pieces of Microsoft's static C runtime that a Rust test binary needs. With them and
# MinGW's import libraries, `x86_64-pc-windows-msvc` links without Visual Studio.

# The crate that calls DXC uses this library without saying so.
.section .drectve, "yn"
.ascii " /defaultlib:advapi32.lib"

.text

# The entry point. Rust gets its arguments from Windows, so `main` is given none.
.globl mainCRTStartup
mainCRTStartup:
    sub rsp, 40
    xor ecx, ecx
    xor edx, edx
    call main
    mov ecx, eax
    call ExitProcess

# Touches each page of a new stack frame of `rax` bytes in turn, so that the stack grows.
.globl __chkstk
__chkstk:
    push rcx
    push rax
    lea rcx, [rsp + 24]
next_page:
    cmp rax, 4096
    jb last_page
    sub rcx, 4096
    test [rcx], rcx
    sub rax, 4096
    jmp next_page
last_page:
    sub rcx, rax
    test [rcx], rcx
    pop rax
    pop rcx
    ret

.data

# Code that uses floats or panics refers to these two, and nothing reads them.
.globl _fltused, "??_7type_info@@6B@"
_fltused: .long 0
"??_7type_info@@6B@": .quad 0

# Thread-local storage. The linker sorts sections by name, so these labels enclose the variables
# and the callbacks of all other objects.
.globl _tls_index
_tls_index: .long 0
.section .tls, "dw"
variables_start: .quad 0
.section .tls$ZZZ, "dw"
variables_end: .quad 0
.section .CRT$XLA, "dr"
before_callbacks: .quad 0
.section .CRT$XLZ, "dr"
.quad 0

# The IMAGE_TLS_DIRECTORY that tells the loader of them, with an alignment of 16 bytes.
.section .rdata, "dr"
.p2align 3
.globl _tls_used
_tls_used:
    .quad variables_start, variables_end, _tls_index, before_callbacks + 8
    .long 0, 0x500000
