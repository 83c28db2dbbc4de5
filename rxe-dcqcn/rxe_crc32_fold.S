/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Folds a message into 16 bytes that have the same CRC-32, by carry-less
 * multiplication (Gopal et al., "Fast CRC Computation for Generic Polynomials
 * Using PCLMULQDQ Instruction", Intel, 2009).
 */
#include <linux/linkage.h>

/* dst ^= src moved on by the distance that %xmm4 stands for; src is spoilt. */
.macro FOLD src, dst
	movdqa		\src, %xmm5
	pclmulqdq	$0x00, %xmm4, \src
	pclmulqdq	$0x11, %xmm4, %xmm5
	pxor		\src, \dst
	pxor		%xmm5, \dst
.endm

/* Takes the 64 bytes at \base into the four sums. */
.macro FOLD_BLOCK base
.irp n, 0, 1, 2, 3
	movdqu		16 * \n(\base), %xmm6
	FOLD		%xmm\n, %xmm6
	movdqa		%xmm6, %xmm\n
.endr
.endm

.text

/* void rxe_crc32_fold(u8 head[128], const u8 *blocks, size_t count): the result replaces head. */
SYM_FUNC_START(rxe_crc32_fold)
.irp n, 0, 1, 2, 3
	movdqu		16 * \n(%rdi), %xmm\n
.endr
	movdqu		.Lby_512_bits(%rip), %xmm4
	lea		64(%rdi), %rax
	inc		%rdx
1:	FOLD_BLOCK	%rax
	mov		%rsi, %rax
	add		$64, %rsi
	dec		%rdx
	jnz		1b

	movdqu		.Lby_128_bits(%rip), %xmm4
	FOLD		%xmm0, %xmm1
	FOLD		%xmm1, %xmm2
	FOLD		%xmm2, %xmm3
	movdqu		%xmm3, (%rdi)
	RET
SYM_FUNC_END(rxe_crc32_fold)

/* x^(bits + 32) and x^(bits - 32) modulo the polynomial, reflected and shifted left by one. */
.section .rodata
.Lby_512_bits:
	.quad	0x154442bd4, 0x1c6e41596
.Lby_128_bits:
	.quad	0x1751997d0, 0x0ccaa009e
