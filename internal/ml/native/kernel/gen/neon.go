package main

import "fmt"

var neon = target{
	name: "NEON", file: "neon_arm64", newMachine: func(g *generator) machine { return arm{g} },
	registers: []register{
		"R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15",
	},
	vectors: 32, lanes: 4,
	tileRows: 6, tileGroups: 1, levelsPerWord: 4,
}

// arm is arm64 with NEON.
type arm struct{ g *generator }

// instruction is one that is written as a number, since Go's assembler lacks most of NEON. The
// encoding is from the Arm Architecture Reference Manual, with zeros for the registers.
type instruction struct {
	mnemonic string
	encoding uint32
}

var armInstructions = map[operation]instruction{
	add:             {"fadd", 0x4e20d400},
	subtract:        {"fsub", 0x4ea0d400},
	multiply:        {"fmul", 0x6e20dc00},
	divide:          {"fdiv", 0x6e20fc00},
	maximum:         {"fmax", 0x4e20f400},
	minimum:         {"fmin", 0x4ea0f400},
	and:             {"and", 0x4e201c00},
	exclusiveOr:     {"eor", 0x6e201c00},
	addInts:         {"add", 0x4ea08400},
	subtractInts:    {"sub", 0x6ea08400},
	multiplyInts:    {"mul", 0x4ea09c00},
	zipLow:          {"zip1", 0x4e803800},
	zipHigh:         {"zip2", 0x4e807800},
	squareRoot:      {"fsqrt", 0x6ea1f800},
	toFloat:         {"scvtf", 0x4e21d800},
	toNearestInt:    {"fcvtns", 0x4e21a800},
	shiftUp:         {"shl", 0x4f005400},
	shiftDown:       {"ushr", 0x6f000400},
	shiftDownSigned: {"sshr", 0x4f000400},
}

var (
	armPairwise = map[operation]instruction{add: {"faddp", 0x6e20d400}, maximum: {"fmaxp", 0x6e20f400}}
	signedDot   = instruction{"sdot", 0x4e809400}
	narrowTo16  = instruction{"xtn 4h", 0x0e612800}
	narrowTo8   = instruction{"xtn 8b", 0x0e212800}
)

// word writes an instruction. Its operands are the result, and then one or two sources.
func (m arm) word(i instruction, operands ...vector) {
	comment := i.mnemonic
	for n, v := range operands {
		i.encoding |= uint32(v) << []int{0, 5, 16}[n]
		comment += fmt.Sprint(" v", v)
	}
	m.g.emit("WORD $0x%08x // %s", i.encoding, comment)
}

func (m arm) loadArgument(dst register, name string) { m.g.emit("MOVD %s, %s", m.g.operand(name), dst) }
func (m arm) move(dst, from register)                { m.g.emit("MOVD %s, %s", from, dst) }
func (m arm) addRegister(dst, x register)            { m.g.emit("ADD %s, %s", x, dst) }
func (m arm) addConstant(dst register, x int)        { m.g.emit("ADD $%d, %s", x, dst) }
func (m arm) andConstant(dst register, x int)        { m.g.emit("AND $%d, %s", x, dst) }
func (m arm) shiftLeft(dst register, bits int)       { m.g.emit("LSL $%d, %s", bits, dst) }
func (m arm) prefetch(from address)                  { m.g.emit("PRFM %d(%s), PLDL2KEEP", from.offset, from.base) }
func (m arm) leave()                                 { m.g.emit("RET") }

func (m arm) storeArgument(name string, x register) { m.g.emit("MOVD %s, %s", x, m.g.operand(name)) }

func (m arm) countDown(counter register, by int, label string) {
	m.g.emit("SUBS $%d, %s", by, counter)
	m.g.emit("BGT %s", label)
}

func (m arm) skipIfUsedUp(counter register, label string) {
	m.g.emit("CMP $0, %s", counter)
	m.g.emit("BLE %s", label)
}

func (m arm) load(dst vector, from address) {
	m.g.emit("FMOVQ %d(%s), F%d", from.offset, from.base, dst)
}
func (m arm) store(to address, x vector) { m.g.emit("FMOVQ F%d, %d(%s)", x, to.offset, to.base) }
func (m arm) storeFirstLane(to address, x vector) {
	m.g.emit("FMOVS F%d, %d(%s)", x, to.offset, to.base)
}

func (m arm) gather(dst vector, from []address) { m.load(dst, from[0]) }

// broadcast takes no offset.
func (m arm) broadcast(dst vector, from address) { m.g.emit("VLD1R (%s), [V%d.S4]", from.base, dst) }

func (m arm) broadcastArgument(dst vector, name string) {
	m.g.emit("FMOVS %s, F%d", m.g.operand(name), dst)
	m.g.emit("VDUP V%d.S[0], V%[1]d.S4", dst)
}

func (m arm) loadConstant(dst vector, symbol string) {
	const spare = "R19"
	m.g.emit("MOVD $%s, %s", symbol, spare)
	m.broadcast(dst, at(spare, 0))
}

func (m arm) broadcastRegister(dst vector, x register) { m.g.emit("VDUP %s, V%d.S4", x, dst) }
func (m arm) unary(op operation, dst, x vector)        { m.word(armInstructions[op], dst, x) }
func (m arm) binary(op operation, dst, x, y vector)    { m.word(armInstructions[op], dst, x, y) }
func (m arm) multiplyAdd(sum, x, y vector)             { m.g.emit("VFMLA V%d.S4, V%d.S4, V%d.S4", y, x, sum) }

func (m arm) shift(op operation, dst, x vector, bits int) {
	i, field := armInstructions[op], 64-bits
	if op == shiftUp {
		field = 32 + bits
	}
	m.word(instruction{fmt.Sprint(i.mnemonic, " #", bits), i.encoding | uint32(field)<<16}, dst, x)
}

func (m arm) reduce(op operation, x, _ vector) {
	m.word(armPairwise[op], x, x, x)
	m.word(armPairwise[op], x, x, x)
}

func (m arm) storeLevels(to address, x, _ vector) {
	m.word(narrowTo16, x, x)
	m.word(narrowTo8, x, x)
	m.storeFirstLane(to, x)
}

func (m arm) loadLevels(dst vector, from address)   { m.load(dst, from) }
func (m arm) addDots(sum, input, weights, _ vector) { m.word(signedDot, sum, input, weights) }
