package jinja

// The limits lie far above what prompts and assertions need. They turn a runaway template into a quick error.
const (
	maxNesting   = 150        // blocks and brackets inside each other, as in MiniJinja
	maxOperators = 5_000      // in one tag
	maxCalls     = 200        // macros and recursive loops in progress
	maxDepth     = 20_000     // expressions and blocks in progress, across those calls
	maxValueNest = 1_000      // lists and maps inside each other, when printed or compared
	maxRange     = 100_000    // items of one range(), as in MiniJinja
	maxItems     = 2_000_000  // items of a list that a template builds
	maxText      = 64 << 20   // bytes of the output, and of any one string
	maxSteps     = 20_000_000 // of one render: a step is a node, an item touched, or bytesPerStep bytes of text
	bytesPerStep = 32
	callSteps    = 4   // what a call or a new scope costs
	maxIntBits   = 127 // MiniJinja computes with 128-bit integers
)
