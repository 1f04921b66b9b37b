// Package pretraintest checks that an objective keeps the contract of package pretrain.
//
// [Check] runs the suite and returns what it found; [Test] does the same in a Go test.
// On made-up text and logs, the suite checks that:
//
//   - the plan and every task are valid, for batches that are empty, of one position,
//     of full length, or all unknown;
//   - the same call gives the same result, in any order and at the same time as others;
//   - the schema and the batch are left as they were;
//   - each head gets targets, and none comes from an unknown value;
//   - no special token is put into a text;
//   - as many targets are hidden as each head declares;
//   - the gradient of a custom head's loss agrees with finite differences of that loss.
//
// Each term of a [pretrain.Mix] is held to all of these.
//
// The suite is itself deterministic: an objective that passes once always passes.
package pretraintest
