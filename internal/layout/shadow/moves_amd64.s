//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define BITS   (BatchItem_Encoding+Encoding_Bits)
#define FROM   (BatchItem_Encoding+Encoding_From)
#define SIZE   (BatchItem_Encoding+Encoding_Size)
#define CHANGE (BatchItem_Encoding+Encoding_Change)

// func movesKernel(w *usualMoveArgs, items []BatchItem) int
//
// BX is the arguments, DI the item, and R13 how many are done.
TEXT ·movesKernel(SB), NOSPLIT, $0-40
	MOVQ         w+0(FP), BX
	MOVQ         items_base+8(FP), DI
	XORL         R13, R13
	VBROADCASTSD usualMoveArgs_scale(BX), Y0
	VBROADCASTSD usualMoveArgs_divisor(BX), Y1
	VBROADCASTSD usualMoveArgs_factor(BX), Y2
	VMOVDQU      usualMoveArgs_axes(BX), Y3
	VMOVDQU      usualMoveArgs_axes32(BX), X4
	VMOVDQU      usualMoveArgs_low(BX), X5
	JMP          test

item:
	// X6 is the position in quanta. A NaN or an overflow gives the least int32.
	MOVQ       BatchItem_value(DI), SI
	ADDQ       usualMoveArgs_offset(BX), SI
	CMPB       usualMoveArgs_wide(BX), $0
	JNE        wide
	VMASKMOVPS (SI), X4, X6
	VCVTPS2PD  X6, Y6
	JMP        quantize

wide:
	VMASKMOVPD (SI), Y3, Y6

quantize:
	VMULPD     Y0, Y6, Y6
	VCVTPD2DQY Y6, X6
	VPCMPGTD   X6, X5, X7
	VPCMPGTD   usualMoveArgs_high(BX), X6, X8
	VPOR       X7, X8, X7
	VPTEST     X7, X7
	JNE        done

	// SI is the track, R8 the stamp, and AX the step on the longest axis.
	MOVQ    BatchItem_row(DI), R8
	MOVQ    usualMoveArgs_track(BX), SI
	LEAQ    (R8)(SI*8), SI
	MOVQ    usualMoveArgs_stamp(BX), AX
	LEAQ    (R8)(AX*8), R8
	VPMAXSD (SI), X6, X7
	VPMINSD (SI), X6, X8
	VPSUBD  X8, X7, X7
	VPSHUFD $1, X7, X8
	VPSHUFD $2, X7, X9
	VPMAXUD X8, X7, X7
	VPMAXUD X9, X7, X7
	VMOVD   X7, AX
	TESTL   AX, AX
	JEQ     done

	// R9 is the frames since the last move, which must be earlier in this epoch.
	MOVQ usualMoveArgs_frame(BX), R10
	MOVQ R10, R9
	SUBQ (R8), R9
	JEQ  done
	CMPQ R9, usualMoveArgs_inEpoch(BX)
	JHI  done

	// As in speedBound.after, AX becomes current, DX previous and R9 the horizon. CX is
	// the longer of the first two.
	MOVL    track_speed(SI), DX
	MOVL    DX, CX
	ANDL    $const_maxStep, CX
	CMPL    AX, CX
	CMOVLCS CX, AX
	MOVL    DX, CX
	SHRL    $24, CX
	ADDL    CX, R9
	MOVQ    usualMoveArgs_inEpoch(BX), CX
	ADDL    $(const_epochFrames+1), CX
	CMPL    R9, CX
	CMOVLHI CX, R9
	ANDL    $(const_maxStep<<12), DX
	RORXL   $12, DX, CX
	CMPL    CX, AX
	CMOVLCS AX, CX
	CMPL    CX, $const_usualSteps
	JCC     done
	CMPQ    R9, usualMoveArgs_frames(BX)
	JCS     done

	// The move is usual, so commit it.
	ORL          AX, DX
	RORXL        $8, R9, AX
	ORL          AX, DX
	VPINSRD      $3, DX, X6, X7
	VMOVDQU      X7, (SI)
	MOVQ         R10, (R8)
	VCVTDQ2PD    X6, Y7
	VDIVPD       Y1, Y7, Y7
	VMULPD       Y2, Y7, Y7
	VEXTRACTF128 $1, Y7, X8
	VMOVUPD      X7, BatchItem_X(DI)
	VMOVSD       X8, BatchItem_Z(DI)
	ORB          $(const_Changed|const_Moved), CHANGE(DI)

	// As in rowData.move, SI is its moveCode, and R10 the first baseline with the same.
	MOVQ    usualMoveArgs_codes(BX), SI
	LEAQ    (SI)(CX*moveCode__size), SI
	MOVBLZX moveCode_mostFrames(SI), AX
	CMPL    AX, R9
	CMOVLHI R9, AX
	SUBQ    AX, R10
	CMPQ    R10, FROM(DI)
	CMOVQCS FROM(DI), R10
	MOVQ    R10, FROM(DI)

	// AX gathers the low CX bits of z, y and x, and then the width's code.
	MOVBLZX moveCode_width(SI), CX
	VPEXTRD $2, X6, AX
	VPEXTRD $1, X6, DX
	VMOVD   X6, R8
	BZHIL   CX, AX, AX
	BZHIL   CX, DX, DX
	BZHIL   CX, R8, R8
	SHLXQ   CX, AX, AX
	ORQ     DX, AX
	SHLXQ   CX, AX, AX
	ORQ     R8, AX
	MOVBLZX moveCode_code(SI), DX
	SHLQ    $const_widthCodeBits, AX
	ORQ     DX, AX
	MOVL    SIZE(DI), DX
	SHLXQ   DX, AX, AX
	ORQ     usualMoveArgs_flag(BX), AX
	ORQ     AX, BITS(DI)
	IMULL   usualMoveArgs_axisCount(BX), CX
	LEAL    const_widthCodeBits(DX)(CX*1), DX
	MOVL    DX, SIZE(DI)

	ADDQ $BatchItem__size, DI
	INCQ R13

test:
	CMPQ R13, items_len+16(FP)
	JLT  item

done:
	VZEROUPPER
	MOVQ R13, ret+32(FP)
	RET
