package workload

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

//go:embed stb/fuzz_target.c
var fuzzTarget []byte

//go:embed stb/fuzz_driver.c
var fuzzDriver []byte

// FuzzTarget writes target.c, a fuzz target for stb_image, and driver.c, which runs that on files.
// It also writes a fixed corpus, and returns the names of those files.
func FuzzTarget(dir string) ([]string, error) {
	if _, err := os.Stat("/usr/include/stb/stb_image.h"); err != nil {
		return nil, fmt.Errorf("the fuzz target needs 'sudo apt-get install libstb-dev': %w", err)
	}
	files, err := corpus()
	names := slices.Sorted(maps.Keys(files))
	files["target.c"], files["driver.c"] = fuzzTarget, fuzzDriver
	err = errors.Join(err, os.MkdirAll(dir, 0o755))
	for name, data := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}
	return names, err
}

// corpus is like one that a fuzzer keeps: small images in several formats, most of them damaged.
func corpus() (files map[string][]byte, err error) {
	files = map[string][]byte{}
	random := rand.New(rand.NewPCG(1, 0))
	for _, side := range []int{8, 24, 48, 96} {
		picture := image.NewNRGBA(image.Rect(0, 0, side, side))
		for y := range side {
			for x := range side {
				picture.Set(x, y, color.NRGBA{uint8(2*x + random.IntN(8)), uint8(x * y >> 4), uint8((x/6 + y/10) % 2 * 200), uint8(255 - y)})
			}
		}
		var asPNG, asJPEG, asGIF bytes.Buffer
		err = errors.Join(err, png.Encode(&asPNG, picture), jpeg.Encode(&asJPEG, picture, nil), gif.Encode(&asGIF, picture, nil))
		asPPM := append(fmt.Appendf(nil, "P6 %d %d 255\n", side, side), picture.Pix[:3*side*side]...)
		asTGA := append([]byte{2: 2, 12: byte(side), 14: byte(side), 16: 32, 17: 8}, picture.Pix...)
		for format, whole := range [][]byte{asPNG.Bytes(), asJPEG.Bytes(), asGIF.Bytes(), asPPM, asTGA} {
			for damage := range 8 {
				data := slices.Clone(whole)
				// The header is spared, since a wrong size would make one file all of the work.
				for range damage {
					data[len(data)-1-random.IntN(len(data)/8)] = byte(random.Uint32())
				}
				files[fmt.Sprintf("input-%d-%d-%d", format, side, damage)] = data
			}
		}
	}
	return files, err
}
