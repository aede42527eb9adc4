# How a built kernel is told from one that only returns, traps or prints. An instruction is `inert`
# where it changes nothing outside its block. Any that is not listed counts as work, and so does a
# loop, which may be there to wait.

# NVIDIA documents no encoding. These are from nvdisasm, and test/oracle/built_kernels.py checks them.
#   bytes: the size of an instruction     bundle: each run of this many starts with a control word
#   shift: where the 12 bits of the opcode start, in its first 64
#   backward: the bit that is set in a BRA that goes back
sass:
  - archs: [50, 62]
    bytes: 8
    bundle: 4
    shift: 52
    backward: 43
    traps: {BPT: [e3a]}
    inert:
      {BRA: [e24], DEPBAR: [f0f], EXIT: [e30], IADD: [381, 391, 4c1, 5c1], IADD3: [5cc],
       IADD32I: [1c0, 1c1], IMNMX: [382], ISCADD: [381, 391, 4c1, 5c1], ISET: [365],
       ISETP: [366, 4b6, 5b6], JMX: [e20], LDC: [ef9], LOP: [384, 4c4, 5c4], LOP3: [5be], MEMBAR: [ef9],
       MOV: [4c9, 5c9], MOV32I: ["010"], NOP: [50b], PRET: [e27], RRO: [5c9], S2R: [f0c],
       SHL: [384, 5c4], SHR: [382], SSY: [e29], STL: [ef5], STS: [ef5], SYNC: [f0f],
       XMAD: [4e0, 4e1, 4e2, 4e3, 4f1, 5b3]}
  - archs: [70, 121]
    bytes: 16
    shift: 0
    backward: 63
    traps: {BPT: [95c]}
    inert:
      {BMOV: [355, 956, f55], BRA: [947], BSSY: [945], BSYNC: [941], CS2R: [805], ERRBAR: [9ab],
       EXIT: [94d], HFMA2: [431, 435], IADD: [235, 835, c35], IADD3: [210, 810, a10, c10],
       IMAD: [224, 225, 424, 624, 625, 824, 825, a24, a25, c24, c25, e24],
       ISETP: [20c, 80c, a0c, c0c], LDC: [b82], LDCU: [7ac], LEA: [211, a11, c11], LEPC: [34e, 94e],
       LOP3: [212, 812, a12, c12], MEMBAR: [992], MOV: [202, 402, 802, a02, c02], NOP: [918],
       PLOP3: [81c], S2R: [919], S2UR: [9c3], SHF: [819], SHFL: [389], STL: [387],
       UIADD3: [290, 890], UIMAD: [2a4, 2a5], UISETP: [28c, 88c], ULDC: [ab9], ULOP3: [892],
       UMOV: [882, c82], VIADD: [836, c36]}

# An entry stands for the instructions that it begins.
ptx:
  traps: [trap, brkpt]
  inert: [add, and, bra, cvt, cvta, exit, ld.param, mad, mov, mul, not, or, ret, selp, setp, shl, shr,
          st.local, st.param, sub]

# The driver's functions that assert and printf call.
calls: {traps: __assertfail, prints: vprintf}
