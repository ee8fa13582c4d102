// Package campaign tests that the built-in rewriting passes keep what programs do.
//
// A cell of its matrix is a compiler, one pass or all of them stacked, a position
// (early or late) and a level (-O0; -O2 with and without -g; -O2 -flto). A unit
// pass runs early, in a late stack too. These variables choose what runs:
//
//	GIMBAL_CAMPAIGN            slice (the default): a few cells, in which every pass,
//	                           position, level and compiler occurs; stacked; or full
//	GIMBAL_CAMPAIGN_COMPILERS  such as gcc-12,conda-gcc16; by default all under test
//	GIMBAL_CAMPAIGN_SEEDS      FIRST:COUNT, for the first COUNT usable Csmith programs
//	                           from seed FIRST on; FIRST also seeds the slice
//
// With -v, each test ends with a table of how many functions each pass changed.
// With -artifacts, the source of a program that failed is kept.
package campaign
