// Package limits tests gimbal on a machine that runs out of descriptors, memory or
// disk, and with passes that use up any of those or leave processes behind.
package limits
