/* The S-box of kernels/portable/aes_sliced.c, gate for gate and with its names, in an order that needs few
 * spills. A name with a suffix is a partial result of that name's expression.
 *
 * Plane b is in r(4 + b) before and after; all other registers are lost. The frame starts with the spills. */
    .equ SPILLS, 12

.macro spill register, slot
    str.w \register, [sp, #4 * \slot]
.endm

.macro fetch register, slot
    ldr.w \register, [sp, #4 * \slot]
.endm

.macro substitute_planes
    eor.w r0, r8, r6     /* y14 = x3 ^ x5 */
    eor.w r3, r11, r5    /* y13 = x0 ^ x6 */
    eor.w r2, r10, r9    /* x12 = x1 ^ x2 */
    eor.w lr, r3, r0     /* y12 = y13 ^ y14 */
    eor.w r1, r7, lr     /* y0 = x4 ^ y12 */
    eor.w r7, r1, r6     /* y15 = y0 ^ x5 */
    eor.w r9, r11, r6    /* y8 = x0 ^ x5 */
    eor.w r12, r2, r4    /* y1 = x12 ^ x7 */
    eor.w r10, r1, r10   /* y20 = y0 ^ x1 */
    eor.w r5, r12, r5    /* y5 = y1 ^ x6 */
    eor.w r1, r12, r8    /* y4 = y1 ^ x3 */
    eor.w r6, r5, r9     /* y3 = y5 ^ y8 */
    spill r1, 0          /* y4 */
    and.w r1, r1, r4     /* n1_1 = y4 & x7 */
    spill lr, 1          /* y12 */
    and.w lr, lr, r7     /* p = y12 & y15 */
    spill r5, 2          /* y5 */
    and.w r5, r5, r12    /* n2_1 = y5 & y1 */
    spill r12, 3         /* y1 */
    eor.w r12, r7, r4    /* y6 = y15 ^ x7 */
    spill r12, 4         /* y6 */
    and.w r12, r6, r12   /* n0_1 = y3 & y6 */
    eor.w r8, r11, r8    /* y9 = x0 ^ x3 */
    spill r6, 5          /* y3 */
    eor.w r6, r10, r8    /* y11 = y20 ^ y9 */
    eor.w r12, r12, lr   /* n0_2 = n0_1 ^ p */
    eor.w r1, r1, lr     /* n1_2 = n1_1 ^ p */
    eor.w lr, r7, r2     /* y10 = y15 ^ x12 */
    eor.w r2, r2, r6     /* y16 = x12 ^ y11 */
    spill r7, 6          /* y15 */
    eor.w r7, lr, r6     /* y17 = y10 ^ y11 */
    spill r0, 7          /* y14 */
    and.w r0, r0, r7     /* s_1 = y14 & y17 */
    spill r8, 8          /* y9 */
    and.w r8, r8, r6     /* r = y9 & y11 */
    spill r4, 9          /* x7 */
    eor.w r4, r4, r6     /* y7 = x7 ^ y11 */
    spill r7, 10         /* y17 */
    and.w r7, r9, lr     /* t_1 = y8 & y10 */
    eor.w r7, r7, r8     /* t = t_1 ^ r */
    eor.w r1, r1, r7     /* n1_3 = n1_2 ^ t */
    eor.w r1, r1, lr     /* n1_4 = n1_3 ^ y10 */
    eor.w r8, r0, r8     /* s = s_1 ^ r */
    and.w r0, r3, r2     /* q = y13 & y16 */
    eor.w r12, r12, r8   /* n0_3 = n0_2 ^ s */
    eor.w r1, r1, r9     /* n1 = n1_4 ^ y8 */
    eor.w r5, r5, r0     /* n2_2 = n2_1 ^ q */
    eor.w r5, r5, r8     /* n2_3 = n2_2 ^ s */
    fetch r8, 3          /* y1 */
    eor.w r8, r8, r11    /* y2 = y1 ^ x0 */
    eor.w r5, r5, r3     /* n2_4 = n2_3 ^ y13 */
    eor.w r12, r12, r10  /* n0 = n0_3 ^ y20 */
    and.w r10, r8, r4    /* n3_1 = y2 & y7 */
    eor.w r5, r5, r2     /* n2 = n2_4 ^ y16 */
    eor.w r0, r10, r0    /* n3_2 = n3_1 ^ q */
    eor.w r7, r0, r7     /* n3_3 = n3_2 ^ t */
    and.w r0, r12, r5    /* v = n0 & n2 */
    eor.w r12, r12, r1   /* u = n0 ^ n1 */
    eor.w r10, r7, r11   /* n3_4 = n3_3 ^ x0 */
    eor.w r7, r1, r0     /* i1_1 = n1 ^ v */
    eor.w r11, r10, r2   /* n3 = n3_4 ^ y16 */
    eor.w r10, r5, r11   /* i1_2 = n2 ^ n3 */
    and.w r10, r7, r10   /* i1_3 = i1_1 & i1_2 */
    eor.w r0, r11, r0    /* w = n3 ^ v */
    and.w r7, r12, r0    /* i0_1 = u & w */
    eor.w r7, r7, r1     /* i0 = i0_1 ^ n1 */
    eor.w r10, r10, r11  /* i1 = i1_3 ^ n3 */
    eor.w r1, r0, r10    /* k_1 = w ^ i1 */
    and.w r1, r11, r1    /* k = n3 & k_1 */
    eor.w r0, r0, r1     /* i3_1 = w ^ k */
    eor.w r11, r7, r10   /* i01 = i0 ^ i1 */
    eor.w r1, r1, r5     /* i2_1 = k ^ n2 */
    and.w r5, r11, r6    /* f_1 = i01 & y11 */
    and.w r6, r7, r8     /* l_1 = i0 & y2 */
    and.w r8, r7, r4     /* z5 = i0 & y7 */
    and.w r4, r7, r0     /* i3_2 = i0 & i3_1 */
    eor.w r0, r1, r10    /* i2 = i2_1 ^ i1 */
    eor.w r1, r12, r4    /* i3 = u ^ i3_2 */
    eor.w r4, r1, r0     /* i23 = i3 ^ i2 */
    eor.w r12, r11, r4   /* all = i01 ^ i23 */
    eor.w r7, r7, r1     /* i03 = i0 ^ i3 */
    and.w r9, r4, r9     /* s5_1 = i23 & y8 */
    spill r6, 11         /* l_1 */
    fetch r6, 10         /* y17 */
    and.w r6, r12, r6    /* z7 = all & y17 */
    and.w r3, r7, r3     /* z12 = i03 & y13 */
    and.w r2, r7, r2     /* z3 = i03 & y16 */
    fetch r7, 8          /* y9 */
    and.w r7, r11, r7    /* a_1 = i01 & y9 */
    eor.w r11, r2, r5    /* f_2 = z3 ^ f_1 */
    eor.w r11, r11, r6   /* f = f_2 ^ z7 */
    and.w lr, r4, lr     /* g_1 = i23 & y10 */
    fetch r5, 7          /* y14 */
    and.w r4, r12, r5    /* z16 = all & y14 */
    eor.w r12, r10, r0   /* i12 = i1 ^ i2 */
    eor.w r7, r7, r4     /* a = a_1 ^ z16 */
    eor.w r9, r4, r9     /* s5_2 = z16 ^ s5_1 */
    fetch r5, 6          /* y15 */
    and.w r4, r12, r5    /* c_1 = i12 & y15 */
    eor.w lr, r6, lr     /* g_2 = z7 ^ g_1 */
    fetch r5, 2          /* y5 */
    and.w r5, r1, r5     /* b_1 = i3 & y5 */
    eor.w r6, r8, r5     /* b = z5 ^ b_1 */
    eor.w r4, r4, r2     /* c = c_1 ^ z3 */
    fetch r5, 5          /* y3 */
    and.w r5, r0, r5     /* z10 = i2 & y3 */
    fetch r2, 1          /* y12 */
    and.w r2, r12, r2    /* h_1 = i12 & y12 */
    fetch r12, 3         /* y1 */
    and.w r12, r1, r12   /* z4 = i3 & y1 */
    eor.w r2, r2, r5     /* h_2 = h_1 ^ z10 */
    eor.w r1, r12, r7    /* e = z4 ^ a */
    eor.w r7, r6, r7     /* s0_1 = b ^ a */
    eor.w r2, r2, r1     /* h = h_2 ^ e */
    eor.w r1, lr, r1     /* g = g_2 ^ e */
    fetch lr, 4          /* y6 */
    and.w r0, r0, lr     /* m_1 = i2 & y6 */
    eor.w lr, r3, r6     /* s1_1 = z12 ^ b */
    fetch r6, 9          /* x7 */
    and.w r6, r10, r6    /* z2 = i1 & x7 */
    eor.w r3, r6, r3     /* d_1 = z2 ^ z12 */
    eor.w r0, r0, r2     /* m = m_1 ^ h */
    eor.w r6, r6, r8     /* s3_1 = z2 ^ z5 */
    eor.w r3, r3, r4     /* d = d_1 ^ c */
    fetch r8, 0          /* y4 */
    and.w r10, r10, r8   /* s2_1 = i1 & y4 */
    fetch r8, 11         /* l_1 */
    eor.w r8, r8, r3     /* l_2 = l_1 ^ d */
    eor.w r12, r12, r11  /* j = z4 ^ f */
    eor.w r11, r11, r2   /* s7 = f ^ h */
    eor.w r2, r8, r1     /* l = l_2 ^ g */
    eor.w r8, r4, r0     /* s4 = c ^ m */
    eor.w r4, r7, r3     /* s0 = s0_1 ^ d */
    eor.w r7, r6, r0     /* s3 = s3_1 ^ m */
    eor.w r3, r5, r10    /* s2_2 = z10 ^ s2_1 */
    eor.w r6, r3, r2     /* s2 = s2_2 ^ l */
    eor.w r9, r9, r12    /* s5_3 = s5_2 ^ j */
    eor.w r9, r9, r2     /* s5 = s5_3 ^ l */
    eor.w r10, r12, r8   /* s6 = j ^ s4 */
    eor.w r5, lr, r1     /* s1 = s1_1 ^ g */
.endm
