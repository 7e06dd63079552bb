package redact

import "slices"

// endings is every name that tells what its value holds. Of two that fit, the first counts.
var endings = indexEndings(slices.Concat(secretEndings, personalEndings))

var secretEndings = slices.Concat(
	suffixes(passwordName, "password passwd passphrase passcode storepass keypass requirepass passwort kennwort"),
	wholeWords(passwordName, "pwd pw cvv cvc senha contrasena"),
	wholeWords(codeName, "pin"),
	suffixes(codeName, "otp"),
	suffixes(chosenName, "secret mnemonic"),
	suffixes(secretName, "secrets connect.sid credential credentials sessid jsessionid"),
	suffixes(sessionName, "sessionid session_id"),
	suffixes(maybeKey, "jwt tokens"),
	wholeWords(loginName, "auth"),
	wholeWords(signatureName, "sig hmac ticket"),
	suffixes(authorizationName, "authorization"),
	suffixes(cookieName, "cookie cookies"),
	wholeWords(cookieName, "-b"),
	wholeWords(bearerScheme, "bearer"),
	wholeWords(basicScheme, "basic"),
	suffixes(userFlag, "-u -user"),
	[]ending{
		{word: "pass", role: secretName, whole: true, after: after(is(harmless, "first second one boarding tests"))},
		{word: "phrase", after: after(is(passwordName, "pass seed recovery secret"))},
		{word: "answer", after: after(is(passwordName, "security secret"))},
		{word: "token", role: secretName, after: after(
			is(credentialName, "auth access refresh api session private bearer"),
			is(harmless, `page next prev previous continuation pagination paging sync cursor idempotency unexpected
				cancellation`))},
		{word: "key", role: maybeKey, after: after(
			is(credentialName, `api access secret private signing encryption auth license account subscription
				master app application consumer admin client service`),
			is(harmless, `idempotency idempotent public publishable cache primary foreign partition sort object dedupe
				dedup request websocket`))},
		{word: "keys", after: after(is(credentialName, "api access secret"))},
		{word: "code", role: queryKey, whole: true, after: after(
			is(codeName, `verification verify login signin sign-in otp totp mfa 2fa factor sms auth authentication
				authenticator authorization security confirmation reset recovery backup access time activation pin
				invite invitation`),
			is(harmless, "error err status exit response result reason zip postal post country promo product"))},
		{word: "codes", after: after(is(codeName, "recovery backup"))},
		{word: "session", role: sessionName, whole: true, after: after(is(harmless, "checkout"))},
		{word: "signature", role: signatureName, after: after(is(credentialName, "amz goog oauth"))},
	},
)

var numberQualifiers = after(
	is(phoneName, "phone telephone mobile cell fax contact whatsapp caller"),
	is(nationalIDName, `passport security insurance license licence tax identity identification national personal id
		aadhaar nhs`),
	is(bankAccountName, "account acct iban"),
)

var personalEndings = slices.Concat(
	suffixes(phoneName, "phone phones msisdn telefon telefono telefone"),
	wholeWords(phoneName, "tel mobile cell fax whatsapp"),
	wholeWords(nationalIDName, `ssn sin nino tin itin cpf dni nie nif bsn pesel curp nric aadhaar passport
		personnummer`),
	wholeWords(bankAccountName, "iban bban clabe"),
	suffixes(birthDateName, "birthday birthdate geburtsdatum nacimiento naissance"),
	wholeWords(birthDateName, "dob birth born"),
	suffixes(streetName, "street strasse"),
	suffixes(personName, "surname forename cardholder vorname nachname apellido"),
	wholeWords(maybePerson, "nm fn first last given family holder recipient beneficiary customer patient contact"),
	[]ending{
		{word: "number", after: numberQualifiers},
		{word: "numbers", after: numberQualifiers},
		{word: "num", whole: true, after: numberQualifiers},
		{word: "no", whole: true, after: numberQualifiers},
		{word: "id", after: after(is(nationalIDName, "national tax taxpayer government personal citizen steuer"))},
		{word: "license", after: after(is(nationalIDName, "driver drivers driver's driving"))},
		{word: "licence", after: after(is(nationalIDName, "driver drivers driver's driving"))},
		{word: "dt", after: after(is(birthDateName, "birth"))},
		{word: "date", after: after(is(birthDateName, "birth"))},
		{word: "address", role: streetName, numbered: true, whole: true, after: after(is(harmless, "ip mac email"))},
		{word: "address", role: maybeStreet, after: after(is(streetName, "street"))},
		{word: "addr", role: maybeStreet},
		{word: "line", role: streetName, numbered: true, whole: true},
		{word: "line", after: after(is(streetName, "address"))},
		{word: "lines", after: after(is(streetName, "address street"))},
		{word: "name", role: maybePerson, after: after(
			is(personName, `first last middle given family maiden full legal holder cardholder customer patient
				recipient beneficiary contact passenger guest employee billing shipping`),
			is(streetName, "street"),
			is(harmless, `file host product plan company business org organization bank app service event field table
				project team store brand item list campaign template type class city country
				property parameter param header key column attribute`))},
	},
)
