//go:build !purego

#include "textflag.h"

// func bytes(p unsafe.Pointer, n uintptr)
TEXT ·bytes(SB), NOSPLIT, $0-16
	MOVQ p+0(FP), AX
	MOVQ n+8(FP), BX
	ADDQ AX, BX
	ANDQ $-64, AX

loop:
	PREFETCHT0 (AX)
	ADDQ $64, AX
	CMPQ AX, BX
	JB   loop
	RET
