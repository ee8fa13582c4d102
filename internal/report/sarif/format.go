package sarif

// The part of the format that gimbal writes and reads.

const (
	schema  = "https://json.schemastore.org/sarif-2.1.0.json"
	version = "2.1.0"
	rootID  = "SRCROOT"
)

type run struct {
	Tool struct {
		Driver struct {
			Name  string `json:"name"`
			Rules []rule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations []invocation        `json:"invocations"`
	BaseIDs     map[string]artifact `json:"originalUriBaseIds"`
	ColumnKind  string              `json:"columnKind"`
}

type invocation struct {
	ExecutionSuccessful bool `json:"executionSuccessful"`
}

type rule struct {
	ID            string  `json:"id"`
	Short         message `json:"shortDescription"`
	Full          message `json:"fullDescription"`
	Help          message `json:"help"`
	Configuration struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`
	Properties properties `json:"properties,omitzero"`
}

type properties struct {
	Tags []string `json:"tags"`
}

type message struct {
	Text string `json:"text"`
}

type result struct {
	RuleID        string        `json:"ruleId"`
	RuleIndex     int           `json:"ruleIndex"`
	Level         string        `json:"level"`
	Message       message       `json:"message"`
	Locations     []location    `json:"locations"`
	Related       []location    `json:"relatedLocations,omitempty"`
	CodeFlows     []codeFlow    `json:"codeFlows,omitempty"`
	Fixes         []fix         `json:"fixes,omitempty"`
	Fingerprints  fingerprints  `json:"partialFingerprints"`
	Suppressions  []suppression `json:"suppressions"`
	BaselineState string        `json:"baselineState,omitempty"`
	Properties    properties    `json:"properties,omitzero"`
}

type fingerprints struct {
	LineHash string `json:"primaryLocationLineHash,omitempty"`
	Finding  string `json:"gimbalFinding/v1"` // and after a colon, which of those that are alike it is
	Context  string `json:"gimbalContext/v1"`
}

type suppression struct {
	Kind          string `json:"kind"`
	Justification string `json:"justification,omitempty"`
}

type location struct {
	ID       int        `json:"id,omitempty"`
	Physical physical   `json:"physicalLocation,omitzero"`
	Logical  []function `json:"logicalLocations,omitempty"`
	Message  message    `json:"message,omitzero"`
}

type physical struct {
	Artifact artifact `json:"artifactLocation"`
	Region   region   `json:"region,omitzero"`
}

type function struct {
	Name string `json:"fullyQualifiedName"`
	Kind string `json:"kind"`
}

type artifact struct {
	URI    string `json:"uri"`
	BaseID string `json:"uriBaseId,omitempty"`
}

type region struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn,omitempty"`
	EndLine     int `json:"endLine,omitempty"`
	EndColumn   int `json:"endColumn,omitempty"`
}

type codeFlow struct {
	ThreadFlows [1]threadFlow `json:"threadFlows"`
}

type threadFlow struct {
	Locations []step `json:"locations"`
}

type step struct {
	Location location `json:"location"`
}

type fix struct {
	Description message  `json:"description,omitzero"`
	Changes     []change `json:"artifactChanges"`
}

type change struct {
	Artifact     artifact      `json:"artifactLocation"`
	Replacements []replacement `json:"replacements"`
}

type replacement struct {
	Deleted  region  `json:"deletedRegion"`
	Inserted message `json:"insertedContent"`
}
