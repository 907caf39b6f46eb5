//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Both kernels keep the arguments in DI, the item in SI, the end of the items in R15, and the
// frame and the baseline in R13 and R12. R8 is the item's row, and R9 the field's speeds in it.

#define BEGIN \
	MOVQ args+0(FP), DI; \
	MOVQ items_base+8(FP), SI; \
	IMUL3Q $Item__size, items_len+16(FP), R15; \
	ADDQ SI, R15; \
	MOVQ frame+32(FP), R13; \
	MOVQ baseline+40(FP), R12

#define END \
	SUBQ items_base+8(FP), SI; \
	SHRQ $const_itemShift, SI; \
	MOVQ SI, ret+48(FP); \
	VZEROUPPER; \
	RET

// RAISE is speed.after, with its earlier in R14. It overwrites step.
#define RAISE(speed, step) \
	SHLQ $5, step; \
	IMULQ R14, speed; \
	LEAQ 31(speed)(step*1), speed; \
	SHRQ $5, speed; \
	CMPQ speed, step; \
	CMOVQCS step, speed

// ADVANCE takes a step in AX, with the address of the stamp in BX. It leaves the speed in R10 and
// the horizon in R11. If the move may be a jump, it changes nothing and goes to out.
#define ADVANCE(out) \
	MOVL speedBound_speed(R9), R10; \
	RORXQ $3, R10, CX; \
	ADDL (kernelArgs_limits+stepLimits_slack)(DI), CX; \
	CMPL AX, CX; \
	JHI out; \
	CMPL AX, (kernelArgs_limits+stepLimits_longest)(DI); \
	JHI out; \
	MOVQ R13, CX; \
	SUBQ (BX), CX; \
	JEQ out; \
	MOVQ R13, (BX); \
	MOVL speedBound_horizon(R9), R11; \
	ADDQ CX, R11; \
	MOVL $const_maxHorizon, R14; \
	CMPQ CX, R14; \
	CMOVQHI R14, CX; \
	SUBQ CX, R14; \
	MOVL $const_maxHorizon, CX; \
	CMPQ R11, CX; \
	CMOVQHI CX, R11; \
	MOVL R11, speedBound_horizon(R9); \
	RAISE(R10, AX); \
	MOVL R10, speedBound_speed(R9)

// DIGITS turns a speed into the binary digits of the distance that it gives in CX frames.
#define DIGITS(speed) \
	IMULQ CX, speed; \
	SHRQ $4, speed; \
	ORQ $1, speed; \
	BSRQ speed, speed

// PLACE adds the i'th number, which it overwrites, to the move in AX, whose shape is at BX.
#define PLACE(i, number) \
	MOVBLZX (moveShape_widths+i)(BX), CX; \
	BZHIQ CX, number, number; \
	MOVBLZX (moveShape_at+i)(BX), CX; \
	SHLXQ CX, number, number; \
	ORQ number, AX

// JOIN adds that move to the item's update.
#define JOIN \
	MOVL Item_size(SI), CX; \
	SHLXQ CX, AX, AX; \
	ORQ AX, Item_bits(SI); \
	MOVBLZX moveShape_size(BX), AX; \
	ADDL AX, Item_size(SI)

TEXT ·positionKernel(SB), NOSPLIT, $0-56
	BEGIN
	VBROADCASTSD kernelArgs_scale(DI), Y8
	VBROADCASTSD kernelArgs_divisor(DI), Y9
	VBROADCASTSD kernelArgs_factor(DI), Y10
	VMOVDQU kernelArgs_lanes(DI), Y11
	VMOVDQU kernelArgs_lanes32(DI), X12
	VMOVDQU kernelArgs_height(DI), X13
	VPCMPEQD X7, X7, X7
	VPSLLD $31, X7, X7 // what converting gives for a number that is out of range
	JMP more

item:
	MOVQ Item_value(SI), AX
	ADDQ kernelArgs_offset(DI), AX
	CMPB kernelArgs_isWide(DI), $0
	JEQ narrow
	VMASKMOVPD (AX), Y11, Y0

quantize:
	VMULPD Y8, Y0, Y0
	VCVTPD2DQY Y0, X0
	VPCMPEQD X7, X0, X1
	VPTEST X1, X1
	JNE done

	// X1 is how far each axis has gone, AX the farthest, and DX the climb.
	MOVQ Item_row(SI), R8
	MOVQ kernelArgs_trackAt(DI), R9
	ADDQ R8, R9
	VMOVDQU (positionData_point-4)(R9), X3
	VPSRLDQ $4, X3, X2
	VPMAXSD X0, X2, X1
	VPMINSD X0, X2, X2
	VPSUBD X2, X1, X1
	VPERMILPS X13, X1, X2
	VMOVD X2, DX
	VPSHUFD $0x4e, X1, X2
	VPMAXUD X2, X1, X1
	VPSHUFD $0xb1, X1, X2
	VPMAXUD X2, X1, X1
	VMOVD X1, AX
	TESTL AX, AX
	JEQ done

	MOVQ kernelArgs_stampAt(DI), BX
	ADDQ R8, BX
	ADVANCE(done)
	VMOVQ X0, positionData_point(R9)
	VPEXTRD $2, X0, (positionData_point+8)(R9)
	VMOVD X3, R8
	RAISE(R8, DX)
	MOVL R8, track_height(R9)
	ORB $(const_Changed|const_Moved), Item_Change(SI)
	VCVTDQ2PD X0, Y1
	VDIVPD Y9, Y1, Y1
	VMULPD Y10, Y1, Y1
	VMOVUPD Y1, Item_X(SI) // and the item's code, which is only scratch

	MOVQ R13, CX
	SUBQ R12, CX
	CMPQ CX, R11
	JHI whole
	DIGITS(R10)
	DIGITS(R8)
	IMUL3Q $const_pointDigits, R10, BX
	ADDQ R8, BX
	SHLQ $4, BX
	ADDQ kernelArgs_shapes(DI), BX
	MOVBLZX moveShape_codes(BX), AX
	VMOVD X0, DX
	PLACE(0, DX)
	VPEXTRD $1, X0, DX
	PLACE(1, DX)
	VPEXTRD $2, X0, DX
	PLACE(2, DX)
	JOIN

next:
	ADDQ $Item__size, SI

more:
	CMPQ SI, R15
	JCS item

done:
	END

narrow:
	VMASKMOVPS (AX), X12, X0
	VCVTPS2PD X0, Y0
	JMP quantize

whole:
	ADDL $const_noMove, Item_size(SI)
	JMP next

TEXT ·angleKernel(SB), NOSPLIT, $0-56
	BEGIN
	VMOVSD kernelArgs_scale(DI), X8
	JMP more

item:
	MOVQ Item_value(SI), AX
	ADDQ kernelArgs_offset(DI), AX
	CMPB kernelArgs_isWide(DI), $0
	JNE wide
	VCVTSS2SD (AX), X8, X0

quantize:
	VMULSD X8, X0, X0
	VCVTSD2SIQ X0, DX
	MOVQ DX, AX
	SARQ $40, AX // far within the range that an angle may have
	INCQ AX
	CMPQ AX, $1
	JHI done

	// DX is the new code, X1 the bits of its word that change, and AX how far it has turned.
	ANDQ kernelArgs_mask(DI), DX
	MOVQ Item_row(SI), R8
	MOVQ kernelArgs_trackAt(DI), R9
	ADDQ R8, R9
	MOVQ kernelArgs_stampAt(DI), BX
	ADDQ R8, BX
	ADDQ kernelArgs_codeAt(DI), R8
	MOVQ kernelArgs_shift(DI), R10
	SHRXQ R10, (R8), CX
	ANDQ kernelArgs_mask(DI), CX
	MOVQ DX, AX
	SUBQ CX, AX
	JEQ still
	XORQ DX, CX
	SHLXQ R10, CX, CX
	VMOVQ CX, X1
	MOVQ kernelArgs_above(DI), CX
	SHLXQ CX, AX, AX
	SARXQ CX, AX, CX
	MOVQ CX, AX
	NEGQ AX
	CMOVQLT CX, AX

	ADVANCE(done)
	VMOVQ X1, CX
	XORQ CX, (R8)
	ORB $const_Changed, Item_Change(SI)

encode:
	MOVQ (BX), CX
	SUBQ R12, CX
	LEAQ -1(CX), AX
	CMPQ AX, R11
	JCC whole
	DIGITS(R10)
	SHLQ $4, R10
	MOVQ kernelArgs_shapes(DI), BX
	ADDQ R10, BX
	MOVBLZX moveShape_codes(BX), AX
	PLACE(0, DX)
	JOIN

next:
	ADDQ $Item__size, SI

more:
	CMPQ SI, R15
	JCS item

done:
	END

wide:
	VMOVSD (AX), X0
	JMP quantize

still:
	MOVL speedBound_speed(R9), R10
	MOVL speedBound_horizon(R9), R11
	JMP encode

whole:
	ADDL $const_noMove, Item_size(SI)
	JMP next
