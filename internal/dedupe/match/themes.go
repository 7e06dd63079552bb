package match

// themes holds, one to a line, words that come up when people describe one kind of fault in any API. Unlike synonyms
// they keep their own meaning: two reports that use different words of a line have a little in common.
const themes = `twice duplicate double dupe repeat redundant deduplicate dedupe idempotent idempotency replay resend resent
ignore disregard ineffective noop unaffected regardless irrespective honour honor respect effect
stale outdated cache cached old older obsolete refresh propagate linger
timezone tz utc gmt offset zone dst daylight midnight local
page pagination paginate cursor paging
skip gap miss omit exclude leave
truncate chop cut clip shorten trim crop cutoff
slow sluggish latency crawl spin stall hang timeout forever
delay lag late later eventually behind backlog
immediate instant straight prompt
early premature sooner soon
missing absent omit lack vanish disappear gone lose drop discard strip
empty blank null nil none zero
delete remove erase wipe purge clear destroy
overwrite clobber replace override supersede
limit maximum max cap ceiling exceed quota threshold
minimum min floor least
large big huge oversize giant bigger larger largest biggest massive heavy
small tiny smaller smallest
long longer longest length lengthy
size byte kb mb gb kib mib gib kilobyte megabyte gigabyte meg gig
reverse backwards invert opposite swap flip transpose
sort order ascending descending asc desc alphabetical chronological newest oldest latest unsorted shuffle
filter search query lookup narrow
lowercase uppercase capital capitalize capitalise case casing insensitive sensitive
unicode utf accent diacritic umlaut ascii emoji cyrillic latin mojibake garble charset multibyte transliterate
escape unescape quote apostrophe ampersand backslash entity
space whitespace blank trailing pad
newline linebreak multiline crlf
encode decode encoding percent urlencode
decimal fraction fractional float round precision cent penny
integer int numeric number digit
string stringify text quoted
negative minus
currency usd eur gbp jpy dollar euro yen sterling
price cost fee charge bill pay amount money surcharge overcharge
total sum count tally subtotal
unit convert conversion metric imperial
expire expiry expiration lapse ttl lifetime deadline
permission scope role privilege forbidden deny grant admin entitle
token credential key secret password login authenticate unauthorized
revoke rotate invalidate logout
signature hmac sign verify
checksum hash digest sha md5 integrity
throttle ratelimit backoff quota burst
concurrent parallel simultaneous race collide overlap
lock locked busy contention deadlock
stuck pending forever endless infinite loop hang
notify notification email mail alert inbox sms remind
webhook callback event hook fire emit
private public leak expose visible hide hidden confidential anonymous
deactivate disable inactive suspend archive pause
restore reactivate reopen undo unarchive revive resume
move transfer relocate migrate
rename retitle
copy clone
default fallback preset
require mandatory demand optional compulsory
partial partly portion part
whole entire full
bulk batch multiple
nested child parent subfolder descendant recursive
last final end tail closing
inclusive exclusive boundary bound range edge
corrupt damage garbage unreadable mangle scramble broken
parse parser syntax malformed unparseable
doc docs documentation reference guide example manual undocumented spec
enum option choice
mcp tool
cli command terminal shell flag
sdk library
exit stderr stdout
link url href redirect
image picture photo thumbnail logo png jpeg jpg
language locale translate translation localize
cancel abort void withdraw
update edit modify patch change
save store persist
download export
upload import attach
past future
month monthly february leap
weekday weekend saturday sunday`
