// Package lab tests the means of an experiment on real builds: aimed faults,
// traces, OpenTelemetry and --twice.
package lab
