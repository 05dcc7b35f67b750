package types

// KillSwitch reports whether an entry records a use of the kill switch, or its reversal (rule 9.2).
func (e LogEntry) KillSwitch() bool {
	switch e.Kind {
	case LogKindFreeze, LogKindUnfreeze, LogKindKill, LogKindEndpointRemoved:
		return true
	default:
		return e.Kind == LogKindEnd && e.Subject == Name(EndingOperatorStop)
	}
}
