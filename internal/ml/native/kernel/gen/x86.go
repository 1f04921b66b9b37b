package main

import "fmt"

// R14 and R15 are left to the runtime and the linker.
var x86Registers = []register{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13"}

var (
	// VNNI's instruction takes one side unsigned.
	avx512 = target{
		name: "AVX512", file: "avx512_amd64", newMachine: newX86,
		registers: x86Registers, vectors: 32, lanes: 16, indexed: true,
		tileRows: 12, tileGroups: 2, levelsPerWord: 4, levelOffset: 128, addPairs: dotProductOfBF16,
	}
	// AVX2's product of bytes saturates, so the levels are widened to 16 bits instead.
	avx2 = target{
		name: "AVX2", file: "avx2_amd64", newMachine: newX86,
		registers: x86Registers, vectors: 16, lanes: 8, indexed: true,
		tileRows: 6, tileGroups: 1, unrollBits: 2, levelsPerWord: 2,
	}
)

// x86 is AVX-512 if wide is set, and otherwise AVX2.
type x86 struct {
	g    *generator
	wide bool
}

func newX86(g *generator) machine { return x86{g: g, wide: g.lanes == 16} }

var x86Mnemonics = map[operation]string{
	add: "VADDPS", subtract: "VSUBPS", multiply: "VMULPS", divide: "VDIVPS", maximum: "VMAXPS", minimum: "VMINPS",
	and: "VPAND", exclusiveOr: "VPXOR", addInts: "VPADDD", subtractInts: "VPSUBD", multiplyInts: "VPMULLD",
	zipLow: "VUNPCKLPS", zipHigh: "VUNPCKHPS",
	squareRoot: "VSQRTPS", toFloat: "VCVTDQ2PS", toNearestInt: "VCVTPS2DQ",
	shiftUp: "VPSLLD", shiftDown: "VPSRLD", shiftDownSigned: "VPSRAD",
}

func (m x86) vector(v vector) string {
	if m.wide {
		return fmt.Sprint("Z", v)
	}
	return fmt.Sprint("Y", v)
}

func (m x86) address(a address) string {
	text := fmt.Sprintf("%d(%s)", a.offset, a.base)
	if a.index != "" {
		text += fmt.Sprintf("(%s*%d)", a.index, a.scale)
	}
	return text
}

func (m x86) loadArgument(dst register, name string) { m.g.emit("MOVQ %s, %s", m.g.operand(name), dst) }
func (m x86) move(dst, from register)                { m.g.emit("MOVQ %s, %s", from, dst) }
func (m x86) addRegister(dst, x register)            { m.g.emit("ADDQ %s, %s", x, dst) }
func (m x86) addConstant(dst register, x int)        { m.g.emit("ADDQ $%d, %s", x, dst) }
func (m x86) andConstant(dst register, x int)        { m.g.emit("ANDQ $%d, %s", x, dst) }
func (m x86) shiftLeft(dst register, bits int)       { m.g.emit("SHLQ $%d, %s", bits, dst) }
func (m x86) prefetch(from address)                  { m.g.emit("PREFETCHT1 %s", m.address(from)) }

func (m x86) storeArgument(name string, x register) { m.g.emit("MOVQ %s, %s", x, m.g.operand(name)) }

func (m x86) countDown(counter register, by int, label string) {
	m.g.emit("SUBQ $%d, %s", by, counter)
	m.g.emit("JGT %s", label)
}

func (m x86) skipIfUsedUp(counter register, label string) {
	m.g.emit("TESTQ %s, %[1]s", counter)
	m.g.emit("JLE %s", label)
}

func (m x86) leave() {
	m.g.emit("VZEROUPPER")
	m.g.emit("RET")
}

func (m x86) load(dst vector, from address) {
	m.g.emit("VMOVUPS %s, %s", m.address(from), m.vector(dst))
}
func (m x86) store(to address, x vector) { m.g.emit("VMOVUPS %s, %s", m.vector(x), m.address(to)) }

// gather is AVX2's alone.
func (m x86) gather(dst vector, from []address) {
	m.g.emit("VMOVUPS %s, X%d", m.address(from[0]), dst)
	m.g.emit("VINSERTF128 $1, %s, Y%d, Y%[2]d", m.address(from[1]), dst)
}

func (m x86) storeFirstLane(to address, x vector) { m.g.emit("VMOVSS X%d, %s", x, m.address(to)) }

func (m x86) broadcastFrom(dst vector, operand string) {
	m.g.emit("VBROADCASTSS %s, %s", operand, m.vector(dst))
}

func (m x86) broadcast(dst vector, from address)        { m.broadcastFrom(dst, m.address(from)) }
func (m x86) broadcastArgument(dst vector, name string) { m.broadcastFrom(dst, m.g.operand(name)) }
func (m x86) loadConstant(dst vector, symbol string)    { m.broadcastFrom(dst, symbol) }

func (m x86) broadcastRegister(dst vector, x register) {
	m.g.emit("VMOVD %s, X%d", x, dst)
	m.broadcastFrom(dst, fmt.Sprint("X", dst))
}

func (m x86) unary(op operation, dst, x vector) {
	m.g.emit("%s %s, %s", x86Mnemonics[op], m.vector(x), m.vector(dst))
}

func (m x86) three(mnemonic string, dst, x, y vector) {
	m.g.emit("%s %s, %s, %s", mnemonic, m.vector(y), m.vector(x), m.vector(dst))
}

func (m x86) binary(op operation, dst, x, y vector) {
	mnemonic := x86Mnemonics[op]
	if m.wide && (op == and || op == exclusiveOr) {
		mnemonic += "D"
	}
	m.three(mnemonic, dst, x, y)
}

func (m x86) multiplyAdd(sum, x, y vector) { m.three("VFMADD231PS", sum, x, y) }

func (m x86) shift(op operation, dst, x vector, bits int) {
	m.g.emit("%s $%d, %s, %s", x86Mnemonics[op], bits, m.vector(x), m.vector(dst))
}

// dotProductOfBF16 writes VDPBF16PS, which Go's assembler lacks, as EVEX.512.F3.0F38.W0 52 /r.
// The prefix holds the registers' upper bits, inverted.
func dotProductOfBF16(g *generator, sum, x, y vector) {
	bit := func(v vector, from, to int) vector { return (^v >> from & 1) << to }
	g.emit("BYTE $0x62; BYTE $0x%02x; BYTE $0x%02x; BYTE $0x%02x; BYTE $0x52; BYTE $0x%02x // VDPBF16PS Z%d, Z%d, Z%d",
		bit(sum, 3, 7)|bit(y, 4, 6)|bit(y, 3, 5)|bit(sum, 4, 4)|0b0010, ^x&15<<3|0b110, 0b0100_0000|bit(x, 4, 3),
		0b1100_0000|sum&7<<3|y&7, y, x, sum)
}

// reduce combines each lane with its partner in the other half, then in the other quarter, and so on.
func (m x86) reduce(op operation, x, spare vector) {
	swaps := []string{"VPERM2F128 $1,", "VSHUFPS $0x4e,", "VSHUFPS $0xb1,"}
	if m.wide {
		swaps = append([]string{"VSHUFF32X4 $0x4e,", "VSHUFF32X4 $0xb1,"}, swaps[1:]...)
	}
	for _, swap := range swaps {
		m.three(swap, spare, x, x)
		m.binary(op, x, x, spare)
	}
}

func (m x86) storeLevels(to address, x, spare vector) {
	if m.wide {
		m.g.setBits(spare, uint32(m.g.levelOffset))
		m.binary(addInts, x, x, spare)
		m.g.emit("VPMOVDB %s, %s", m.vector(x), m.address(to))
		return
	}
	m.g.emit("VEXTRACTI128 $1, Y%d, X%d", x, spare)
	m.g.emit("VPACKSSDW X%d, X%d, X%[2]d", spare, x)
	m.g.emit("VMOVDQU X%d, %s", x, m.address(to))
}

func (m x86) loadLevels(dst vector, from address) {
	if m.wide {
		m.load(dst, from)
		return
	}
	m.g.emit("VPMOVSXBW %s, %s", m.address(from), m.vector(dst))
}

func (m x86) addDots(sum, input, weights, spare vector) {
	if m.wide {
		m.three("VPDPBUSD", sum, input, weights)
		return
	}
	m.three("VPMADDWD", spare, input, weights)
	m.binary(addInts, sum, sum, spare)
}
