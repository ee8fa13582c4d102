// Package pin holds the end-to-end tests of PIN support, which run scripted
// servers under real GCC. The code is in the folders below, and in transport/pin.
package pin
