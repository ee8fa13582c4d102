// Package machines tests builds that span machines, which are network namespaces.
package machines
