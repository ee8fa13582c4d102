package sarif

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gimbal-gcc/gimbal/internal/report/finding"
)

const maxBaseline = 512 << 20

// ReadBaseline reads what any release of gimbal has written.
func ReadBaseline(path string, files *finding.Files) (*finding.Baseline, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	baseline, err := readBaseline(file, files)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return baseline, nil
}

var errTooLarge = fmt.Errorf("it is over the limit of %d MiB", maxBaseline>>20)

func readBaseline(file *os.File, files *finding.Files) (*finding.Baseline, error) {
	if info, err := file.Stat(); err == nil && info.Size() > maxBaseline {
		return nil, errTooLarge
	}
	var log struct {
		Version string
		Runs    []struct {
			Tool    struct{ Driver struct{ Name string } }
			Results []earlier
		}
	}
	limited := &io.LimitedReader{R: file, N: maxBaseline + 1}
	decoder := json.NewDecoder(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	switch err := decoder.Decode(&log); {
	case limited.N == 0:
		return nil, errTooLarge
	case errors.Is(err, io.EOF):
		return nil, errors.New("it is empty; --sarif writes a baseline")
	case err != nil:
		return nil, fmt.Errorf("it is not SARIF: %w", err)
	case decoder.More():
		return nil, errors.New("it is not SARIF: more follows the log")
	case log.Version != version:
		return nil, errors.New("it is not SARIF " + version)
	}
	baseline, own := &finding.Baseline{}, false
	for _, run := range log.Runs {
		if run.Tool.Driver.Name != "gimbal" {
			continue
		}
		own = true
		for _, r := range run.Results {
			if !r.absent {
				baseline.Add(r.Earlier, files)
			}
		}
	}
	if !own {
		return nil, errors.New("it has no run of gimbal; --sarif writes a baseline")
	}
	return baseline, nil
}

// An earlier keeps only what a baseline needs of a result.
type earlier struct {
	finding.Earlier
	absent bool
}

func (e *earlier) UnmarshalJSON(data []byte) (err error) {
	var r result
	if err := json.Unmarshal(data, &r); err != nil {
		return err
	}
	e.absent, e.Suppressed = r.BaselineState == "absent", len(r.Suppressions) > 0
	for _, at := range r.Locations[:min(len(r.Locations), 1)] {
		uri, err := url.Parse(at.Physical.Artifact.URI)
		if err != nil {
			return err
		}
		if uri.Path != "" {
			e.Name = filepath.Clean(uri.Path)
		}
		if len(at.Logical) > 0 {
			e.Function = at.Logical[0].Name
		}
	}
	own, _, _ := strings.Cut(r.Fingerprints.Finding, ":")
	if own == "" {
		e.RuleID, e.Message = r.RuleID, strings.ReplaceAll(strings.ReplaceAll(r.Message.Text, "{{", "{"), "}}", "}")
		return nil
	}
	e.ContextSum, _ = strconv.ParseUint(r.Fingerprints.Context, 16, 64) // it only tells equal findings apart
	if e.Fingerprint, err = strconv.ParseUint(own, 16, 64); err != nil {
		return fmt.Errorf("%q is no fingerprint of gimbal's", r.Fingerprints.Finding)
	}
	return nil
}
