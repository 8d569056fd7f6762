package media

import (
	"bytes"
	"encoding/binary"
	"net/http"
	"slices"
	"strings"
)

// A signature gives a media type to content that starts with one of its patterns, in which ? is any byte.
// Content that no pattern can describe has a function instead.
type signature struct {
	mediaType string
	patterns  []string
	matches   func([]byte) bool
}

// signatures has the names and the order of the infer crate 0.16, which BAML asks. They are not those of
// net/http: audio/x-wav is audio/wave there, and it knows no HEIF, FLAC or QuickTime.
var signatures = []signature{
	{mediaType: "image/jpeg", patterns: []string{"\xff\xd8\xff"}},
	{mediaType: "image/jp2", patterns: []string{"\x00\x00\x00\x0cjP  \r\n\x87\n\x00"}},
	{mediaType: "image/png", patterns: []string{"\x89PNG"}},
	{mediaType: "image/gif", patterns: []string{"GIF"}},
	{mediaType: "image/webp", patterns: []string{"????????WEBP"}},
	{mediaType: "image/x-canon-cr2", patterns: []string{"II*\x00????CR\x02", "MM\x00*????CR\x02"}},
	{mediaType: "image/tiff", patterns: []string{"II*\x00??????", "MM\x00*??????"}},
	{mediaType: "image/bmp", patterns: []string{"BM"}},
	{mediaType: "image/vnd.ms-photo", patterns: []string{"II\xbc"}},
	{mediaType: "image/vnd.adobe.photoshop", patterns: []string{"8BPS"}},
	{mediaType: "image/vnd.microsoft.icon", patterns: []string{"\x00\x00\x01\x00"}},
	{mediaType: "image/heif", matches: isHEIF},
	{mediaType: "image/avif", matches: isAVIF},
	{mediaType: "image/jxl", patterns: []string{"\xff\n?", "\x00\x00\x00\x0cJXL \r\n\x87\n?"}},
	{mediaType: "image/vnd.djvu", patterns: []string{"AT&TFORM????DJV"}},
	{mediaType: "video/mp4", matches: isMP4},
	{mediaType: "video/x-m4v", patterns: []string{"????ftypM4V"}},
	{mediaType: "video/x-matroska", patterns: []string{"\x1aE\xdf\xa3\x93B\x82\x88matroska", "???????????????????????????????matroska"}},
	{mediaType: "video/webm", patterns: []string{"\x1aE\xdf\xa3"}},
	{mediaType: "video/quicktime", patterns: []string{"????ftypqt  ????", "????moov????????", "????mdat????????", "????????????mdat"}},
	{mediaType: "video/x-msvideo", patterns: []string{"RIFF????AVI"}},
	{mediaType: "video/x-ms-wmv", patterns: []string{"0&\xb2u\x8ef\xcf\x11\xa6\xd9"}},
	{mediaType: "video/mpeg", matches: isMPEG},
	{mediaType: "video/x-flv", patterns: []string{"FLV\x01"}},
	{mediaType: "audio/midi", patterns: []string{"MThd"}},
	{mediaType: "audio/mpeg", patterns: []string{"ID3", "\xff\xfb?"}},
	{mediaType: "audio/m4a", patterns: []string{"????ftypM4A", "M4A ???????"}},
	{mediaType: "audio/opus", patterns: []string{"OggS????????????????????????OpusHead"}},
	{mediaType: "audio/ogg", patterns: []string{"OggS"}},
	{mediaType: "audio/x-flac", patterns: []string{"fLaC"}},
	{mediaType: "audio/x-wav", patterns: []string{"RIFF????WAVE"}},
	{mediaType: "audio/amr", patterns: []string{"#!AMR\n??????"}},
	{mediaType: "audio/aac", patterns: []string{"\xff\xf1", "\xff\xf9"}},
	{mediaType: "audio/x-aiff", patterns: []string{"FORM????AIFF"}},
	{mediaType: "audio/x-dsf", patterns: []string{"DSD ?"}},
	{mediaType: "audio/x-ape", patterns: []string{"MAC ?"}},
	{mediaType: "application/zip", patterns: []string{"PK\x03\x04"}},
	{mediaType: "application/gzip", patterns: []string{"\x1f\x8b\x08"}},
	{mediaType: pdfType, patterns: []string{"%PDF"}},
	{mediaType: "application/rtf", patterns: []string{`{\rtf`}},
	{mediaType: "application/postscript", patterns: []string{"%!"}},
}

// sniff returns the media type that the content shows, or "".
func sniff(data []byte) string {
	for _, s := range signatures {
		if s.matches != nil && s.matches(data) || slices.ContainsFunc(s.patterns, func(p string) bool { return starts(data, p) }) {
			return s.mediaType
		}
	}
	// For markup both follow the WHATWG's rules. An SVG file with a prolog is text/xml.
	markup, _, _ := strings.Cut(http.DetectContentType(bytes.TrimPrefix(data, []byte("\ufeff"))), ";")
	if markup == "text/html" || markup == "text/xml" {
		return markup
	}
	return ""
}

func starts(data []byte, pattern string) bool {
	if len(data) < len(pattern) {
		return false
	}
	for i := range len(pattern) {
		if pattern[i] != '?' && pattern[i] != data[i] {
			return false
		}
	}
	return true
}

// brands returns the major brand of an ISO base media file, then those it is compatible with.
func brands(data []byte) []string {
	if !starts(data, "????ftyp????????") || int64(binary.BigEndian.Uint32(data)) > int64(len(data)) {
		return nil
	}
	const mostBrands = 64
	found := []string{string(data[8:12])}
	for end := 20; end <= int(binary.BigEndian.Uint32(data)) && len(found) < mostBrands; end += 4 {
		found = append(found, string(data[end-4:end]))
	}
	return found
}

func isHEIF(data []byte) bool {
	b := brands(data)
	return slices.Contains(b, "heic") && (b[0] == "heic" || b[0] == "mif1" || b[0] == "msf1")
}

func isAVIF(data []byte) bool {
	b := brands(data)
	return slices.Contains(b, "avif") || slices.Contains(b, "avis")
}

func isMP4(data []byte) bool {
	const known = "avc1,dash,iso2,iso3,iso4,iso5,iso6,isom,mmp4,mp41,mp42,mp4v,mp71,MSNV," +
		"NDAS,NDSC,NSDC,NDSH,NDSM,NDSP,NDSS,NDXC,NDXH,NDXM,NDXP,NDXS,F4V ,F4P "
	return starts(data, "????ftyp????") && slices.Contains(strings.Split(known, ","), string(data[8:12]))
}

func isMPEG(data []byte) bool { return starts(data, "\x00\x00\x01?") && data[3]&0xf0 == 0xb0 }
