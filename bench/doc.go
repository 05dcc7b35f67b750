// Package bench holds the benchmarks that span the whole system. Each measures its baseline in the same run, and reports the ratio.
package bench
