package runner

// RunWith is RunReloading with a clock of the test's own for its back-offs.
var RunWith = runWith
