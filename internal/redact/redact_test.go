package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
)

// Secrets are put together here, so that no scanner finds one in the repository.
var (
	random    = strings.Join([]string{"q7Zr", "4TbN", "x9Lw", "2KdV", "m5Hs", "8PcY"}, "")
	stripeKey = "sk_" + "live_" + random
	githubKey = "ghp" + "_" + random + random[:12]
	awsKey    = "AK" + "IA" + "Q7ZR4TBNX6LW2KDV"
	jwt       = encode(`{"alg":"HS256"}`) + "." + encode(`{"sub":"12345"}`) + "." + random
	visa      = strings.Repeat("4242", 4)
	keyHeader = "-----BEGIN RSA " + "PRIVATE KEY-----"
	keyBody   = "\n" + random + random + "\n" + random + "==\n"
	keyFooter = "-----END RSA " + "PRIVATE KEY-----"
)

func encode(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

func padded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// wrapped breaks lines as the base64 command does.
func wrapped(text string) string {
	if len(text) <= 76 {
		return text
	}
	return text[:76] + "\n" + wrapped(text[76:])
}

func newRedactor(t testing.TB, patterns ...string) *Redactor {
	t.Helper()
	r, err := For(patterns)
	require.NoError(t, err)
	return r
}

// leak is a secret in its surroundings, where § stands for it.
type leak struct {
	around, secret string
	kind           kind
}

func (l leak) text() string { return strings.ReplaceAll(l.around, "§", l.secret) }

func (l leak) want() string {
	return strings.ReplaceAll(l.around, "§", placeholderStart+string(l.kind)+"]")
}

var leaks = []leak{
	{"I used §, and got 401.", stripeKey, kindAPIKey},
	{"(§)", githubKey, kindAPIKey},
	{"GET /v1/x?k=§&page=2", awsKey, kindAPIKey},
	{"cut short: § and so on", "sk-" + "ant-api03-" + random, kindAPIKey},
	{"https://hooks.slack" + ".com/services/§ is gone", "T0123/B0123/" + random, kindAPIKey},
	{"my token was §", "earshot_agent_" + strings.ToLower(random), kindAPIKey},
	{"see § for more", domain.ReceiptPrefix + strings.Repeat("01k", 10), kindAPIKey},
	{"id_token § expired.", jwt, kindJWT},
	{"key:\n§\nrejected", keyHeader + keyBody + keyFooter, kindPrivateKey},
	{"§\n... and then it stops", keyHeader + strings.TrimSuffix(keyBody, "\n"), kindPrivateKey},

	{"Authorization: Bearer §\nAccept: */*", random, kindAuthorization},
	{"authorization: bearer §", "opensesame", kindAuthorization},
	{`curl -H 'Authorization: Basic §' https://x.example`, encode("ann:pw12"), kindAuthorization},
	{`{"Authorization":["Token §"],"Accept":["*/*"]}`, "abc123", kindAuthorization},
	{"map[Authorization:[Bearer §] Accept:[*/*]]", random, kindAuthorization},
	{"Proxy-Authorization: §", random, kindSecret},
	{"Authorization: Acme §", random, kindSecret},
	{"Authorization: Digest §\nHost: x", `username="ann", nonce="abc", response="` + random + `"`, kindAuthorization},
	{"Authorization: AWS4-HMAC-SHA256 § failed", "Credential=abc/2026, SignedHeaders=host;date, Signature=" + random, kindAuthorization},
	{"sent Bearer § and got 401", random, kindAuthorization},
	{"sent Basic § and got 401", encode("ann:pw12"), kindAuthorization},
	{`{"name":"X-Api-Key","value":"§"}`, "abc123xyz", kindSecret},
	{`[("x-api-key", "§")]`, random, kindSecret},

	{"Cookie: sid=§; theme=§\nHost: x", "abc", kindCookie},
	{"Set-Cookie: sid=§; Path=/; Expires=Wed, 21 Oct 2026 07:28:00 GMT; HttpOnly", random, kindCookie},
	{`{"cookie":"a.b=§","status":401}`, "s%3Aab%20cd", kindCookie},

	{"postgres://app:§@db.internal.example:5432/app", "p@ss/w0rd", kindPassword},
	{"redis://:§@cache:6379", "swordfish", kindPassword},
	{"https://§@errors.example/42", random, kindPassword},
	{"curl -u ann:§ https://x.example", "swordfish", kindPassword},
	{"login --password § --verbose", "swordfish", kindPassword},
	{"user=ann&password=§&next=/home", "a&b;c,d)e", kindPassword},
	{"user=ann&password=§&next=1", "two%20words%26more", kindPassword},
	{"Server=db;Pwd=§;Pooling=true", "swordfish", kindPassword},
	{"user[password_confirmation]=§", "swordfish", kindPassword},
	{`{"password": "§", "status": 401}`, `say \"hi\" twice`, kindPassword},
	{`{"newPassword":"§"}`, "correct horse battery staple", kindPassword},
	{`{"secret":"§"}`, "my_secret_string", kindSecret},
	{"{'db_password' => '§'}", "swordfish", kindPassword},
	{"password: §\nuser: ann", "swordfish", kindPassword},
	{"the password is § and it fails", "hunter2!", kindPassword},
	{"<password>§</password>", "swordfish", kindPassword},
	{"REDIS_PASSWORD=§ and the input is password=§", "swordfish", kindPassword},
	{"ASYNC_TOKEN=§ homepage_token=§", "abc123xyz", kindSecret},
	{"export ACME_KEY=§", "0123456789abcdef0123", kindSecret},
	{"AWS_SECRET_ACCESS_KEY = §", random + "/" + random[:15], kindSecret},
	{"X-API-Key: § was refused", "3f2b8c1e-5d4a-4b6f-9e7d-1a2b3c4d5e6f", kindSecret},
	{"GET /maps?key=§&zoom=3", random, kindSecret},
	{"GET /f?X-Amz-Signature=§&x=1", "0123456789abcdef0123", kindSecret},
	{`{"client_secret":"§"}`, "supersecretvalue", kindSecret},
	{"with API key §.", random, kindSecret},
	{"**Token:** `§`", random, kindSecret},
	{"sent Authorization: Bearer § and got 401", "opensesameplease", kindAuthorization},
	{"Bearer § was refused", "open-sesame-if-you-please", kindAuthorization},
	{"X-Api-Key: §\nx-auth-token: §\nsecret: §", "letmein", kindSecret},
	{`api_key=§ {"access_token":"§"}`, "k1234", kindSecret},
	{`{"secret":"§"}`, "correct horse battery staple", kindSecret},
	{`{"api_keys":["§"]}`, "abcdef123456", kindSecret},
	{"my API key is § and it fails", "3f2b8c1e-5d4a-4b6f-9e7d-1a2b3c4d5e6f", kindSecret},
	{"X-Acme-Key: §", strings.Repeat("9f86d081", 4), kindSecret},
	{"GET /callback?code=§&state=1", random, kindSecret},
	{"password=§ pw=§", "(abc)123", kindPassword},
	{"pin=§&otp=§", "4821", kindPassword},
	{"postgres://app:§@db/app", "12345/x", kindPassword},
	{"mysql -u root -p§ shop; sshpass -p § ssh x; redis-cli -h x -a § ping", "swordfish", kindPassword},
	{"docker login -u ann -p § and curl -suann:§ x", "swordfish", kindPassword},
	{`get(url, auth=("ann", "§")) or HTTPBasicAuth('ann', '§')`, "swordfish", kindPassword},
	{"ann:§@tcp(db:3306)/app jdbc:oracle:thin:ann/§@db:1521", "swordfish", kindPassword},
	{`curl -b "sid=§" x`, "abc123", kindCookie},
	{`{"cookies": {"sid": "§", "csrf": "§"}}`, "abc123", kindCookie},
	{"Cookie: cart[1]=§; sid=§", "abc123", kindCookie},
	{"§\n... cut", keyHeader + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,AB\n" + strings.TrimSuffix(keyBody, "\n"), kindPrivateKey},
	{"confirm with §", "pi_" + random + "_secret_" + random, kindAPIKey},
	{"with § it fails", "xox" + "b-" + strings.Repeat("a", 24), kindAPIKey},
	{"card §.", strings.Repeat("4242\u00a0", 3) + "4242", kindCard},
	{"card id: §", strings.Repeat("4242 - ", 3) + "4242", kindCard},

	{"mail §.", "ann.o'neil@mail.example.co.uk", kindEmail},
	{"GET /users/§/orders", "ann@example.com", kindEmail},
	{"GET https://x.example:8080/users?email=§&x=1", "ann%40example.com", kindEmail},
	{"to <§>", "zoë@bücher.example", kindEmail},
	{"请联系§谢谢", "ann@example.com", kindEmail},
	{`{"to":"§"}`, `ann\u0040example.com`, kindEmail},
	{"card § declined", visa, kindCard},
	{"card § 123", strings.TrimSpace(strings.Repeat("4242 ", 4)), kindCard},
	{"invalid §.", "3782-" + "822463-" + "10005", kindCard},
	{"paid with card-§ today", visa, kindCard},
	{"card: §", "4222222" + "222222", kindCard},
	{"session_id=§&next=1", strings.Repeat("9f86d081", 4), kindSecret},
	{"Cookie: §", strings.Repeat("9f86d081", 4), kindSecret},
	{"password:\n  §\nuser: app", "hunter2", kindPassword},
	{"api_key: >-\n  §", random, kindSecret},
	{`{"secrets": {"stage": "production", "db": "§"}}`, random, kindSecret},

	{"the password is §", "swordfish", kindPassword},
	{"My password was §, but it fails. The passphrase is § and so on", "Dragon", kindPassword},
	{"logged in with password § and got 401", "hunter", kindPassword},
	{"as user ann and password §.", "admin", kindPassword},
	{"I tried the default password § twice", "changeme", kindPassword},
	{"after I set my password to § it hung", "abc12", kindPassword},
	{"the password is '§' but fails", "correct horse battery staple", kindPassword},
	{"the password is §; the PIN is §.", "123456", kindPassword},
	{"The Password Is §. the password is: §", "Swordfish", kindPassword},
	{"username ann password §", "swordfish", kindPassword},
	{"sent password: § and it fails", "swordfish", kindPassword},
	{"user: ann, password: §, role: x", "open sesame", kindPassword},
	{"PGPASSWORD=§ psql -h db", "swordfish", kindPassword},
	{"Pwd=§;Pooling=true", "hunter2 was wrong", kindPassword},
	{"the API key is §.", "abc123", kindSecret},
	{"the client secret is §.", "swordfish", kindSecret},
	{"Password: §\nHost: x", "correct horse battery staple", kindPassword},
	{"Host: x\r\nX-Db-Password: §\r\nAccept: */*", "Tr0ub4dor horse of mine", kindPassword},
	{"Server=db;Password=§;Pooling=true", "open the pod bay doors", kindPassword},
	{"user=ann&password=§&next=1", "two words", kindPassword},
	{"user=ann password=§ status=401", "open sesame", kindPassword},
	{"I sent password=§ and got 401", "correct horse battery staple", kindPassword},
	{"password=§ was rejected", "hunter2", kindPassword},
	{"password=§ returns 401 every time", "open sesame", kindPassword},
	{"<password>§</password>", "open sesame", kindPassword},
	{"secret=§", "open sesame", kindSecret},
	{"login --password § ann", "swordfish", kindPassword},
	{"GET /a?token=§&page=2 secret=§", "abc", kindSecret},
	{`{"token":"§"} token: §`, "x7k2", kindSecret},
	{"token=§&secret=§", "48213", kindSecret},
	{"secret=§", "123", kindSecret},

	{`{"approver":"§"} Customer § was charged`, "Ines Carvalho", kindName},
	{`{"to":"§"}`, "447700900123", kindPhone},
	{`new Acme("eu", "§") and https://chat.example/api/webhooks/41/§`, random, kindSecret},

	{`tool -t § and client.run("§"). The new one, §, fails at rtmp://x.example/live/§`, random, kindSecret},
	{`#define WIFI_PASS "§"`, "haybale2291", kindSecret},
	{"--stream-key §", "3f2b8c1e-5d4a-4b6f-9e7d-1a2b3c4d5e6f", kindSecret},
	{`export("§" /* api secret */)`, strings.Repeat("9f86d081", 4), kindSecret},
	{"// api key\nk = '§'", strings.Repeat("9f86d081", 4), kindSecret},

	{"and § cannot sign in", "Emily Chen", kindName},
	{"The tool returned § twice", "Dmitri Volkov", kindName},
	{"so § was charged twice", "Adaeze Nwachukwu", kindName},
	{`{"signed_by":"§"}`, "R. Castellanos", kindName},
	{"Delivery to § is refused", "7 Harbour View", kindAddress},
	{"dob was sent as § and came back as §", "1984-02-17", kindBirthDate},
	{"Phone (home): §\nYou can reach him at §.", "4158273946", kindPhone},
	{`{"ssn":{"S":"§"},"ssn_full":"§"}`, "527418836", kindNationalID},
	{`{"routing":"021000021","account":"§"}`, "004817293365", kindBankAccount},
	{"PASSWORD_ADMIN=§", "marlin-Quay-5582", kindPassword},
	{"password=§ fails: no account matches §", "swordfish", kindPassword},
	{"The key § gives 401", strings.Repeat("9f86d081", 4), kindSecret},
	{"Tried § and got 403", strings.Repeat("9f86d081", 4), kindSecret},
	{`{"token":{"refresh":"§"}}`, strings.Repeat("9f86d081", 4), kindSecret},
	{"The magic link https://app.example/l/§ works twice", random, kindSecret},
	{`run("§")`, "7184402936:" + random + "=4A7C21E9", kindSecret},

	{"Basic §", "dXNlcjpwYXNz", kindAuthorization},
	{"sent basic §.", padded("zoë:pässword"), kindAuthorization},
	{`{"auths":{"registry.example":{"auth":"§"}}}`, "dXNlcjpwYXNz", kindSecret},
	{"the blob § is refused", padded(stripeKey), kindAPIKey},
	{"GET /v1/import/§?x=1", encode(`{"note":"???>>>","k":"` + githubKey + `"}`), kindAPIKey},
	{"state=§&x=1", padded(padded("postgres://app:swordfish@db/app")), kindPassword},
	{"data:application/json;base64,§", padded(`{"user":"ann","password":"swordfish"}`), kindPassword},
	{"tls.pem: §", padded(keyHeader + keyBody + keyFooter), kindPrivateKey},
	{"output:\n§\nand then it fails", wrapped(padded(strings.Repeat("a line of notes\n", 8) + stripeKey)), kindAPIKey},
	{"cut short: §... and so on", padded(keyHeader + keyBody)[:101], kindPrivateKey},
	{"signing with § fails", padded("\x30\x82\x04\xbe\x02\x01\x00\x30\x0d" + random), kindPrivateKey},
	{"signing with § fails", padded("openssh-key-v1\x00" + random), kindPrivateKey},

	{"snmpget -v3 -a SHA -A § -x AES -X § sw1", "swordfish", kindPassword},
	{"ipmitool -H bmc1 -P '§' power status", "two words", kindPassword},
	{"unzip -P § a.zip; 7z x -p§ a.7z; ssh-keygen -N § -f id", "swordfish", kindPassword},
	{"swiped ;§? twice", visa + "=29051010000048300", kindCard},
	{"swiped §? twice", "B" + visa + "^LEE/ANN^29051010000048300", kindCard},
	{`{"주민등록번호":"§"}`, "920318-2047312", kindNationalID},
	{"СНИЛС: §, Паспорт §", "11223344595", kindNationalID},
	{"Ausweisnummer=§ and passport no. §", "YB4827193", kindNationalID},
	{"The SSN field always refuses § with a 422", "536904471", kindNationalID},
	{"identifier=https://x.example/nhs-number|§", "9994718266", kindNationalID},
	{"numero_de_cuenta=§, número de cuenta §, 口座番号：§", "48271938", kindBankAccount},
	{`{"Фамилия":"§"}`, "Садовец", kindName},
	{"imię: §", "Bogumiła", kindName},
	{"achternaam: §", "van Oosterhout", kindName},
	{"姓名：§，结果：失败", "张三", kindName},
	{"电话：§", "13800138000", kindPhone},
	{`<name><family value="§"/></name>`, "Abernethy", kindName},
	{"NM1*IL*1*§****MI~", "SADOWIEC*BOGUMILA", kindName},
	{"(0010,0010) PN [§]", "Okabe^Haruto", kindName},
	{"to § was lost", "904 Tamarack Ave, Boise, ID 83702", kindAddress},
	{"to § was lost", "27 Marlpit Row\nBristol\nBS7 4QJ", kindAddress},
	{"an § verloren", "Lindenstraße 14, 10969 Berlin", kindAddress},

	{`{"asiakkaan_puhelinnumero":"§"}`, "5829173", kindPhone},
	{"SZÜLETÉSI_DÁTUM=§", "2015.11.04", kindBirthDate},
	{"export:\nnr;pavardė\n1;§", "Kazlauskienė", kindName},
	{`{"Vorname":"§"}`, "Wiebke", kindName},
	{`{"şifre":"§"}`, "kirmizi", kindPassword},
	{"数据库密码是§，连接失败。", "qingdao2291", kindPassword},
	{"验证码 § 已过期", "482917", kindPassword},
	{"The civil ID § is refused", "287031400482", kindNationalID},
	{"The lookup for SSS § finds another member", "34-8271936-5", kindNationalID},
	{"HKID § is refused", "A482917(7)", kindNationalID},
	{"The SSN check fails.\nsubject*34*§", "304718265", kindNationalID},
	{"Доставка на § не создаётся", "ул. Гагарина 17", kindAddress},
	{"to § and back", "Kossuth utca 12", kindAddress},
	{"au § impossible", "14 impasse des Lilas", kindAddress},
	{`{"住所":"§"}`, "世田谷区桜新町2-14-7", kindAddress},
	{"Patient Name ..... §", "ABERNATHY, COLM", kindName},
	{"Searching § finds nothing", "Tuğçe Yıldırım", kindName},
	{"The passphrase is §, and it fails", "amber kettle winter road", kindPassword},
	{"Signup accepts the address § as it is", "tom.reilly@example", kindEmail},
	{"§ is refused", "ann@@example.com", kindEmail},
}

func TestSecretsAreReplacedAndNothingElse(t *testing.T) {
	r := newRedactor(t)
	for _, l := range leaks {
		assert.Equal(t, l.want(), r.Text(l.text()))
	}
}

func inJSON(t testing.TB, text string) string {
	t.Helper()
	document, err := json.Marshal(map[string]string{"log": "line one\n" + text})
	require.NoError(t, err)
	return string(document)
}

func TestSecretsAreFoundInsideJSONStrings(t *testing.T) {
	r := newRedactor(t)
	for _, l := range leaks {
		text, want := l.text(), l.want()
		for range 3 {
			text, want = inJSON(t, text), inJSON(t, want)
			assert.Equal(t, want, r.Text(text))
		}
	}
}

func TestSecretsAreFoundInURLEncodedValues(t *testing.T) {
	r := newRedactor(t)
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	for _, l := range leaks {
		if strings.Contains(l.secret, `\`) {
			continue // JSON escapes under URL escapes are not undone.
		}
		encoded := leak{"/cb?state=" + strings.ReplaceAll(escape(l.around), escape("§"), "§"), escape(l.secret), l.kind}
		assert.Equal(t, encoded.want(), r.Text(encoded.text()))
	}
}

var harmlessTexts = []string{
	"request_id=req_8Hq2LmN4pQ7rS9tU x-request-id: 3f2b8c1e-5d4a-4b6f-9e7d-1a2b3c4d5e6f",
	"commit 9fceb02d0ae598e95dc970b74767f19372d61af8, sha256:" + strings.Repeat("9f86d081", 8),
	"POST /v1/orders/ord_8Hq2/refunds for cus_NffrFeUfNV2Hib returned 502 at 2026-02-12T00:00:00-07:00 (1770879600000)",
	"Idempotency-Key: 3f2b8c1e-5d4a-4b6f-9e7d-1a2b3c4d5e6f, idempotency key " + random,
	`{"next_page_token":"` + random + `","cursor":"` + encode(`{"id":12345,"dir":"next"}`) + `"}`,
	"The API key is valid, but the token expires early and the password reset link is dead.",
	"Bearer authentication fails; Basic authorization works. Use a Bearer token.",
	"Invalid token: expired. Unexpected token: u. password: required",
	"password: the field is ignored. Authorization: header is missing. Cookie: not set",
	"Authorization: Bearer <token>\nAuthorization: Bearer $API_TOKEN\napi_key=YOUR_API_KEY token=${TOKEN} password=****",
	"Invalid API key: sk_live_****1234, keys start with sk_live_ or sk_test_",
	`{"password":["is too short"],"token":null,"secret":false,"token_type":"Bearer","max_tokens":4096,"api_key":""}`,
	`{"errors":{"password":"must be at least 8 characters"},"key":"created_at","token":"tok_8Hq2"}`,
	`{"message":"missing password:","required":["token","password"],"password":{"type":"string"}}`,
	`{"key":"orders/2026/02/report-final.csv","id":` + visa + `}`,
	"git@github.com:acme/api.git, lodash@4.17.21, @acme/sdk@latest, logo@2x.png, http://localhost:8080/a",
	"order 4242424242424241, ratio 0." + visa + ", trace a-" + visa,
	"docker run -u 1000:1000, risk-assessment-for-the-new-model, task_test_runner_configuration",
	"a key header: " + keyHeader + " is what it wants",
	`Client(api_key=os.environ["ACME_KEY"], token=process.env.ACME_TOKEN, password=vault.read("db")) at 374602955.638459`,
	`{"has_password":true,"requirePassword":false}`,
	`@acme/sdk@1.2.3-beta.one says {"password":"too_short","code":"` + random + `"}, so pin 1234 or pin: 1.2.3`,
	"POST /v1/api_keys: 401\nPOST /oauth/access_token: returns 500, max_tokens=100000, git checkout -b fix-login",
	"Authorization: Bearer authentication fails. mysql is slow with --port 3306. https://x.example:8443/users/@me",
	"password:\n  type: string\ntoken:\n  - required", "session_id=3f2b8c1e-5d4a-4b6f-9e7d-1a2b3c4d5e6f", "card 1770879600001",
	`String QUEUE_KEY = "callqueue.impl"; d18 4028000000000000 d19 3ff0000000000000 set('Authorization','Basic '+a);`,
	`{"city":"Belo Horizonte","from":1770879600,"product":{"name":"Merino Cardigan"}} Grafana Loki drops it`,
	"Upload " + random + " hangs at /v1/videos/" + random + ", ids=" + random + "," + random + " dpl_" + random,
	`{"collection":"Espresso Tonic","plan":"Cloud Link"} Claude Sonnet saw it on Tue Feb 10, in the archive of 1995-06-12`,
	"The cache key " + strings.Repeat("9f86d081", 4) + " gives 403. AWS account number 441820773619 is not allowed",
	`{"password_policy":"Strong2024","token":{"id":"3f2b8c1e-5d4a-4b6f-9e7d-1a2b3c4d5e6f"},"ssn":"000-00-0000"}`,
	`Phone lookup job 8841203377 hangs. Routing fails for account 48210937. {"mobile_sessions":18342210}`,
	"The SSN check hangs for booking 482910345, and the passport scan stops 2026-02-12 10:00. Rechnungsnummer: 48271938",
	"docker run --name mongodb -p 27017:27017\nsnmp traps: curl -X POST\nldap sync: curl -w json\nssh-keygen -N '' -f id",
	`{"numero_pedido":"4829-1736-504","ciudad":"Zielona Góra"} Заказ 4829173650 и ISBN 978-1-84827-193-7`,
	`{"tax_amount":4829173,"social_followers":18342210} Container 4829173 and Ubuntu Noble 24`,
	"Cookie: theme=dark; lang=en-GB; tz=Europe/Berlin",
	"100% of calls, C:\\temp\\new, 50%25",

	"The password is rejected. The password is required, the password was correct; the password is case-sensitive.",
	"the password is too short, the password is not accepted, the password is 12 characters, the password is mandatory",
	"The password is plaintext. The password is immutable and the password is silently truncated. The password is null.",
	"Sign in with password authentication, with password login, using the password grant or with password reset links.",
	"We send the password to Okta. The user and password fields are swapped, with password hashing off. The password is hashed.",
	`It wants ["password","nickname"], the password is "required", and the API key is stale. The secret is optional.`,
	"Password: minimum 8 characters\nPassword: value too short\nReset password: link never arrives\npassword: string (required)",
	`token=null&token=true token=none token=5 token=401 token=v2 token=token {"token":"USDC","pass":12} {"token":"}"} token: 401`,
	"If the password is shorter it works, or if the password is numeric. Login with password hangs. Login with password 500s.",
	"The access token is opaque, the API key is sandbox, and we sign using account key credentials.",
	"Basic plan, basic auth works, Basic information, auth failed, auth required",
	"after=" + padded("cursor:v2:12345678") + " id=" + padded("User:1234567890") + " next=" + encode(`{"email":"ann@example.com","key":"`+random+`","token":"`+random+`"}`),
	"certificate " + padded("\x30\x82\x03\x21\x30\x82\x02\x09\xa0"+random) + ", public key " + padded("\x30\x82\x01\x22\x30\x0d\x06\x09\x2a"+random),
	"body " + padded("an ordinary line of text, nothing more"),
}

func TestUsefulTextSurvives(t *testing.T) {
	r := newRedactor(t)
	for _, text := range harmlessTexts {
		assert.Equal(t, text, r.Text(text))
		assert.Equal(t, inJSON(t, text), r.Text(inJSON(t, text)))
	}
}

// The search near a name stops at other names, which must not hide any value in a dense log.
func TestATrackThatStartsLikeAURLEscapeIsReplacedWhole(t *testing.T) {
	assert.Equal(t, "read [REDACTED:card]?", newRedactor(t).Text("read %B"+visa+"^LEE/ANN^29051010000048300?"))
}

func TestEveryLineOfARepetitiveLogIsRedacted(t *testing.T) {
	const line = "API key is not valid: §\n"
	l := leak{strings.Repeat(line, 200), random, kindSecret}
	assert.Equal(t, l.want(), newRedactor(t).Text(l.text()))
}

func TestNumbersBecomeStringsInJSON(t *testing.T) {
	r := newRedactor(t)
	text := `{"number": ` + visa + `,"cvc":123}`
	want := `{"number": "[REDACTED:card]","cvc":"[REDACTED:password]"}`
	assert.Equal(t, want, r.Text(text))
	assert.Equal(t, "sent "+want, r.Text("sent "+text))
	assert.Equal(t, inJSON(t, want), r.Text(inJSON(t, text)))
	assert.Equal(t, `["[REDACTED:card]"]`, r.Text("["+visa+"]"))
}

func TestOwnPatterns(t *testing.T) {
	r := newRedactor(t, "acme_live_[A-Za-z0-9]+", `ref%3D\d+`, `zone=.*`, "[A-Z]{8}", "q*")
	for text, want := range map[string]string{
		"used acme_live_8Hz2, twice":            "used [REDACTED:custom], twice",
		"a=ref%3D123&b":                         "a=[REDACTED:custom]&b",
		`["zone=1",2,true]`:                     `["[REDACTED:custom]","[REDACTED:custom]",true]`,
		"blob " + padded("used acme_live_8Hz2"): "blob [REDACTED:custom]",
		"already [REDACTED:email] ok":           "already [REDACTED:email] ok",
	} {
		assert.Equal(t, want, r.Text(text))
	}
	_, err := For([]string{"("})
	assert.ErrorContains(t, err, "redaction pattern")
}

func TestEveryTextFieldOfASubmissionIsRedacted(t *testing.T) {
	filled := func(text string) domain.Submission {
		return domain.Submission{
			Agent:   domain.Agent{Vendor: text, Product: text, Version: text},
			Surface: text, Domain: text, Product: text, Title: text, Summary: text, Hypothesis: text,
			Tool:     &domain.ToolFeedback{Name: text, Expected: text, Actual: text},
			Evidence: []domain.Evidence{{Content: text}},
		}
	}
	original := filled(stripeKey)
	assert.Equal(t, filled("[REDACTED:api_key]"), newRedactor(t).Submission(original))
	assert.Equal(t, filled(stripeKey), original)
}
