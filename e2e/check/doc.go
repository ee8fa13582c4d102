// Package check tests 'gimbal check' on compilation databases: CMake's, Meson's and ones that the tests write.
package check
