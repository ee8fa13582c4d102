package object

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

const (
	archiveMagic = "!<arch>\n"
	thinMagic    = "!<thin>\n"
	headerSize   = 60
)

// IsArchive reports whether the file is a static library that holds its members.
func (r *Reader) IsArchive() bool { return string(r.head(r.File, 8)) == archiveMagic }

// IsThin reports whether the file is a static library that only names its members.
func (r *Reader) IsThin() bool { return string(r.head(r.File, 8)) == thinMagic }

// ThinMember returns the path of a member of a thin archive.
func ThinMember(archive, member string) string { return new(Places).Of(filepath.Dir(archive), member) }

// Members lists an archive's members, without their checksums. Those of a thin archive have only names.
func (r *Reader) Members() ([]*record.File, error) {
	var members []*record.File
	var longNames string
	thin, archive := r.IsThin(), r.File
	for offset := int64(len(archiveMagic)); offset < archive.Size; offset += offset % 2 {
		header := string(r.head(&record.File{Offset: offset, Size: headerSize}, headerSize))
		damaged := func() error { return fmt.Errorf("%s is damaged at byte %d", archive.Name.Path, offset) }
		if len(header) < headerSize || header[58:] != "`\n" {
			return nil, damaged()
		}
		name := strings.TrimSpace(header[:16])
		isTable := name == "/" || name == "//" || name == "/SYM64/"
		size, err := strconv.ParseUint(strings.TrimSpace(header[48:58]), 10, 63)
		member := &record.File{
			Offset: offset + headerSize, Size: int64(size), Inode: archive.Inode, Born: archive.Born, Modified: archive.Modified, Changed: archive.Changed,
		}
		if thin && !isTable {
			member.Size = 0
		}
		if err != nil || member.Offset+member.Size > archive.Size {
			return nil, damaged()
		}
		offset = member.Offset + member.Size
		if name == "//" {
			longNames = string(r.head(member, member.Size))
		}
		if isTable {
			continue
		}
		if number, isLong := strings.CutPrefix(name, "/"); isLong {
			if at, err := strconv.Atoi(strings.TrimRight(number, " /")); err == nil && at >= 0 && at < len(longNames) {
				name, _, _ = strings.Cut(longNames[at:], "\n")
			}
		}
		member.Name = &record.Name{Path: archive.Name.Path, Member: strings.TrimSuffix(name, "/")}
		members = append(members, member)
	}
	return members, nil
}
