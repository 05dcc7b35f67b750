package types

// Delivered reports whether the job was ever delivered, even if it was refunded since.
func (r Receipt) Delivered() bool { return r.ResultSHA256 != "" }
