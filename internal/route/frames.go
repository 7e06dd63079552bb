package route

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"earshot/internal/domain"
)

// maxFrames bounds the look-ups for one text.
const maxFrames = 200

// Frames in these folders are a dependency's, even where the repository has a file of the same name.
var dependencyFolders = []string{
	"/node_modules/", "/site-packages/", "/dist-packages/", "/lib/python", "/pkg/mod/", "/usr/local/go/", "/gems/", "/vendor/",
}

// framesIn returns the repository's files that a report's stack frames name, the innermost first.
// Only names from the repository's own list come back, so no agent's text does.
func (r *Repository) framesIn(sub domain.Submission) []string {
	if r == nil || len(r.files) == 0 {
		return nil
	}
	var files []string
	for _, evidence := range sub.Evidence {
		files = append(files, r.filesIn(evidence.Content)...)
	}
	if sub.Tool != nil {
		return append(files, r.filesIn(sub.Tool.Actual)...)
	}
	return append(files, r.filesIn(sub.Summary)...)
}

func (r *Repository) filesIn(text string) []string {
	var files []string
	before, name, frames := "", "", 0
	for token := range strings.FieldsFuncSeq(keepGroups(unescape(text)), endsFileName) {
		// A line number tells a frame from a file that is only mentioned.
		numbered := token == "line" || token == "on" || '0' <= token[0] && token[0] <= '9'
		if numbered && path.Ext(name) != "" && len(r.byName[path.Base(name)]) > 0 {
			if file := r.resolve(restoreGroups.Replace(qualify(before, name))); file != "" {
				files = append(files, file)
			}
			if frames++; frames == maxFrames {
				break
			}
		}
		before, name = name, token
	}
	if strings.Contains(text, "most recent call last") {
		slices.Reverse(files)
	}
	return files
}

var (
	windowsPath = regexp.MustCompile(`\b[A-Za-z]:\\[^\\]`)
	jsonEscapes = strings.NewReplacer(`\\`, "/", `\n`, "\n", `\t`, " ", `\r`, "", `\"`, `"`, `\/`, "/")
)

// unescape gives one form to a trace inside a JSON string and to one from Windows.
func unescape(text string) string {
	if strings.Contains(text, `:\`) && windowsPath.MatchString(text) {
		return strings.ReplaceAll(text, `\`, "/")
	}
	return jsonEscapes.Replace(text)
}

// A folder in parentheses, such as Next.js's /(shop)/, is part of a path. Any other parenthesis ends one.
const groupOpen, groupClose = "\uE000", "\uE001"

var (
	groupFolder   = regexp.MustCompile(`/\(([\w.-]+)\)`)
	restoreGroups = strings.NewReplacer(groupOpen, "(", groupClose, ")")
)

func keepGroups(text string) string {
	if !strings.Contains(text, "/(") {
		return text
	}
	return groupFolder.ReplaceAllString(text, "/"+groupOpen+"${1}"+groupClose)
}

func endsFileName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-@+$[]"+groupOpen+groupClose, r)
}

// qualify puts the package of a JVM frame, as in "com.acme.Pay.charge(Pay.java:42)", before its file.
func qualify(previous, file string) string {
	if strings.Contains(file, "/") || !slices.Contains([]string{".java", ".kt", ".scala", ".groovy"}, path.Ext(file)) {
		return file
	}
	if parts := strings.Split(path.Base(previous), "."); len(parts) > 2 {
		return strings.Join(parts[:len(parts)-2], "/") + "/" + file
	}
	return file
}

// resolve finds the one file that a frame names. A frame has the folders of wherever the code was built
// or run, so one of the two paths must end with the other. Of several, the longest overlap wins.
func (r *Repository) resolve(frame string) string {
	frame = path.Clean("/" + frame)
	if slices.ContainsFunc(dependencyFolders, func(folder string) bool { return strings.Contains(frame, folder) }) {
		return ""
	}
	best, longest := "", 0
	for _, file := range r.byName[path.Base(frame)] {
		overlap := 0
		switch {
		case frame[1:] == file:
			return file
		case endsWith(frame, file):
			overlap = len(file)
		case endsWith(file, frame[1:]):
			overlap = len(frame)
		default:
			continue
		}
		if overlap > longest {
			best, longest = file, overlap
		} else if overlap == longest {
			best = ""
		}
	}
	return best
}

func endsWith(whole, tail string) bool {
	rest, ok := strings.CutSuffix(whole, tail)
	return ok && strings.HasSuffix(rest, "/")
}
