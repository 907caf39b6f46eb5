//go:build !purego

#include "textflag.h"

// These load the second-level cache, which on AMD can wait for many more lines
// at once than the first.

// func bytes(p unsafe.Pointer, n uintptr)
TEXT ·bytes(SB), NOSPLIT, $0-16
	MOVQ p+0(FP), AX
	MOVQ n+8(FP), BX
	ADDQ AX, BX
	ANDQ $-64, AX

loop:
	PREFETCHT1 (AX)
	ADDQ $64, AX
	CMPQ AX, BX
	JB   loop
	RET

// func indexed(base unsafe.Pointer, size uintptr, records unsafe.Pointer, stride uintptr, n int)
TEXT ·indexed(SB), NOSPLIT, $0-40
	MOVQ base+0(FP), AX
	MOVQ size+8(FP), BX
	MOVQ records+16(FP), SI
	MOVQ stride+24(FP), DI
	MOVQ n+32(FP), CX

loop:
	MOVL  (SI), DX
	IMULQ BX, DX
	PREFETCHT1 (AX)(DX*1)
	ADDQ  DI, SI
	DECQ  CX
	JG    loop
	RET
