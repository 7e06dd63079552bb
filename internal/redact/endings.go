package redact

import "slices"

// endings is every name whose end tells what its value holds. Of two that fit, the first counts. A name that none fits
// is judged by its stems, which say less.
var endings = indexEndings(slices.Concat(secretEndings, personalEndings))

var secretEndings = slices.Concat(
	wholeWords(variant, `confirmation confirm again repeat base value hash digest plain raw string data enc encrypted
		encoded old new prod production staging dev test live sandbox primary secondary home work`),
	suffixes(passwordName, `password passwd passphrase passcode storepass keypass requirepass masterauth bindpw
		rootpw passwort kennwort wachtwoord contraseña contrasena lösenord salasana adgangskode passord`),
	wholeWords(passwordName, "pwd pw pswd psw psk cvv cvc cvn csc senha mdp haslo hasło motdepasse"),
	wholeWords(codeName, "pin puk pincode"),
	suffixes(codeName, "otp"),
	suffixes(chosenName, "mnemonic pepper"),
	suffixes(secretName, `secrets connect.sid credential credentials creds sessid jsessionid code_verifier codeverifier
		oauth_verifier client_assertion samlresponse tempauth`),
	suffixes(sessionName, "jwt sessionid"),
	suffixes(maybeKey, "tokens"),
	wholeWords(loginName, "auth authentication"),
	wholeWords(signatureName, "sig ticket appid"),
	suffixes(authorizationName, "authorization"),
	suffixes(cookieName, "cookie cookies"),
	wholeWords(cookieName, "-b"),
	wholeWords(bearerScheme, "bearer"),
	wholeWords(basicScheme, "basic"),
	suffixes(userFlag, "-u -user"),
	wholeWords(loginHint, "login logon ssid wifi logged signin authenticate -p -w -a bcrypt btoa passwords"),
	suffixes(loginHint, "username add_user"),
	wholeWords(keyHint, "hmac"),
	[]ending{
		{word: "secret", role: chosenName, after: after(is(harmless, "existing pull external sealed"))},
		{word: "pass", role: secretName, whole: true, after: after(
			is(passwordName, "db smtp mail admin root user redis mysql ftp proxy"),
			is(harmless, "first second one boarding tests"))},
		{word: "in", whole: true, after: after(is(loginHint, "log logs logging sign signs signed signing"))},
		{word: "passe", after: after(is(passwordName, "de"))},
		{word: "phrase", after: after(is(passwordName, "pass seed recovery secret"))},
		{word: "answer", after: after(is(passwordName, "security secret"))},
		{word: "token", role: secretName, after: after(
			is(credentialName, "auth access refresh api session private bearer"),
			is(harmless, `page next prev previous continuation pagination paging sync cursor idempotency unexpected
				echo cancellation after before start resume skip delta change scroll
				stop eos bos pad unk sep mask request fencing design progress cancel correlation trace dedupe
				deduplication concurrency consistency version sequence offset marker forward backward checkpoint
				watermark position partition lock input output first last`))},
		{word: "key", role: maybeKey, after: after(
			is(credentialName, `api access secret private signing encryption auth license licence account subscription
				master app application consumer admin client service recovery shared hmac activation authorization`),
			is(harmless, `idempotency idempotent public publishable cache primary foreign partition sort object dedupe
				dedup request websocket site routing kms group hash range row shard lock lookup issue project flag s3
				file blob storage content record entity item translation`))},
		{word: "keys", role: keyHint, after: after(is(credentialName, "api access secret"))},
		{word: "code", role: queryKey, whole: true, after: after(
			is(passwordName, "card cvv cvc"),
			is(codeName, `verification verify login signin sign-in otp totp mfa 2fa factor sms auth authentication
				authenticator authorization security confirmation reset recovery backup access time activation pin
				invite invitation user device pairing unlock door gate lock lockbox entry alarm gift voucher redeem
				redemption claim secret pass`),
			is(harmless, "error err status exit response result reason zip postal post country promo product hs"))},
		{word: "id", after: after(is(sessionName, "session"))},
		{word: "codes", after: after(is(codeName, "recovery backup scratch"))},
		{word: "session", role: sessionName, whole: true, after: after(is(harmless, "checkout"))},
		{word: "signature", role: signatureName, after: after(is(credentialName, "amz goog oauth"))},
	},
)

// phoneOwners are the words that tell of a phone only before "number".
var phoneOwners = after(is(phoneName, "contact caller callback sms landline my his her their"))

var personalEndings = slices.Concat(
	suffixes(phoneName, "phone phones msisdn"),
	wholeWords(phoneName, "tel mobile cell fax whatsapp wa_id mob"),
	wholeWords(nationalIDName, `ssn sin nino tin itin cpf dni nie nif bsn pesel curp nric aadhaar aadhar passport
		mrn tfn nin nir nss nhs ahv svnr rut cuil cuit ppsn oib cnp jmbg egn amka tckn hetu cpr fnr nik cnic hkid mbi
		id_card idcard mykad ktp npwp cccd cmnd bvn iqama niss insz afm emso`),
	wholeWords(bankAccountName, "a/c iban bban clabe bankaccount account acct"),
	suffixes(birthDateName, "birthday birthdate"),
	wholeWords(birthDateName, "dob d.o.b birth born born_on bday birthtime"),
	suffixes(streetName, "street strtnm adrline"),
	suffixes(maybeStreet, "addr ship_to deliver_to"),
	suffixes(personName, "surname forename maiden cardholder vorname nachname zuname familienname geburtsname"),
	wholeWords(personName, "fname lname nameoncard accountholder account_holder"),
	wholeWords(cardName, "pan cc"),
	wholeWords(numberWord, "num no nr"),
	wholeWords(maybePerson, `nm fn sn cn first last given family holder recipient beneficiary customer patient contact
		employee passenger guest applicant payer payee buyer person student signer attendee attention attn insured
		debtor`),
	[]ending{
		{word: "number", role: numberWord, after: phoneOwners},
		{word: "numbers", role: numberWord, after: phoneOwners},
		{word: "id", after: after(is(nationalIDName, "national tax gov government"))},
		{word: "card", role: cardName, whole: true, after: after(
			qualifier{personName, []string{"name on", "name_on"}})},
		{word: "date", after: after(is(birthDateName, "birth"))},
		{word: "address", role: streetName, numbered: true, whole: true, after: after(is(harmless, "ip mac email"))},
		{word: "address", role: maybeStreet, after: after(is(streetName, "street"))},
		{word: "line", role: streetName, numbered: true, whole: true},
		{word: "line", after: after(is(streetName, "address"))},
		{word: "lines", after: after(is(streetName, "address street"))},
		{word: "names", after: after(is(personName, "first given middle last"))},
		{word: "name", role: maybePerson, after: after(
			is(personName, `first last middle given family maiden full real legal holder cardholder customer patient
				recipient beneficiary contact passenger guest employee billing shipping emboss embossed insured`),
			is(streetName, "street"),
			is(harmless, `file host product plan company business org organization bank app service event field table
				project team store brand item list campaign template type class city country
				property parameter param header key column attribute`))},
	},
)
