#define ANSWER 42
  .data
  .globl answer
answer:
  .long ANSWER
  .section .note.GNU-stack, "", @progbits
