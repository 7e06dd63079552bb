package redact

import "slices"

// endings is every name that tells what its value holds. Of two that fit, the first counts.
var endings = indexEndings(slices.Concat(secretEndings, personalEndings))

var secretEndings = slices.Concat(
	wholeWords(variant, `confirmation confirm again repeat base value hash digest plain raw string data enc encrypted
		encoded old new prod production staging dev test live sandbox primary secondary home work`),
	suffixes(passwordName, `password passwd passphrase passcode storepass keypass requirepass masterauth bindpw
		rootpw passwort kennwort wachtwoord motdepasse contraseña contrasena lösenord salasana adgangskode passord`),
	wholeWords(passwordName, "pwd pw pswd psw psk cvv cvc cvn csc senha mdp haslo hasło"),
	wholeWords(codeName, "pin puk pincode"),
	suffixes(codeName, "otp"),
	suffixes(chosenName, "mnemonic pepper"),
	suffixes(secretName, `secrets connect.sid credential credentials creds sessid jsessionid code_verifier codeverifier
		oauth_verifier client_assertion samlresponse tempauth`),
	suffixes(sessionName, "jwt sessionid session_id session-id"),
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
		{word: "codes", after: after(is(codeName, "recovery backup scratch"))},
		{word: "session", role: sessionName, whole: true, after: after(is(harmless, "checkout"))},
		{word: "signature", role: signatureName, after: after(is(credentialName, "amz goog oauth"))},
	},
)

// numberQualifiers are the words that tell of personal data only before "number".
var numberQualifiers = after(
	is(phoneName, "contact caller callback sms landline my his her their"),
	is(nationalIDName, `security insurance license licence tax identity identification national personal id document
		medicare medicaid policy ni health resident voter dl pan pps ird taxpayer citizen fiscal permit visa tc`),
)

var idQualifiers = after(is(nationalIDName, `national tax taxpayer gov government personal citizen steuer passport
	medicare medicaid insurance nhs aadhaar resident voter emirates`))

var personalEndings = slices.Concat(
	suffixes(phoneName, `phone phones msisdn telefon telefono teléfono téléphone telefone telefoon rufnummer puhelin
		puhelinnumero telepon телефон телефона τηλέφωνο 電話 電話番号 电话 电话号码 手机 手机号 手机号码 手機 전화번호 휴대폰
		الهاتف الجوال טלפון फ़ोन मोबाइल`),
	wholeWords(phoneName, `tel mobile cell fax whatsapp wa_id celular cellulare mob mobil movil móvil handy telp tlf
		portable`),

	wholeWords(nationalIDName, `ssn sin nino tin itin cpf dni nie nif bsn pesel curp nric aadhaar passport mrn tfn
		fiscale sociale nin nir nss nhs ahv svnr rut cuil cuit cedula cédula ppsn oib cnp jmbg egn amka tckn hetu cpr fnr
		nik cnic hkid mbi aadhar id_card idcard kimlik mykad ktp npwp cccd cmnd bvn iqama niss insz afm emso
		инн іпн снилс рнокпп егн иин αφμ αμκα`),
	suffixes(nationalIDName, `personnummer fodselsnummer fødselsnummer foedselsnummer henkilötunnus henkilotunnus
		kennitala isikukood steuernummer identifikationsnummer versicherungsnummer versichertennummer ausweis reisepass
		passnummer burgerservicenummer rijksregisternummer paspoort passeport pasaporte passaporte passaporto paszport
		paszportu pasaport paspor паспорт паспорта 身份证 身份证号 身份证号码 身分證 身分證字號 护照号 护照号码 護照號碼
		マイナンバー 個人番号 旅券番号 パスポート番号 주민등록번호 주민번호 여권번호 आधार เลขบัตรประชาชน`),
	phrases(nationalIDName, `social_security social_insurance national_insurance seguridad_social seguro_social
		carte_identité carta_identita numero_fiscal rodné_číslo rodne_cislo asmens_kodas personas_kods taj_szám
		dowód_osobisty numer_dowodu my_number_card căn_cước رقم_الهوية الرقم_القومي کد_ملی תעודת_זהות`),

	wholeWords(bankAccountName, "iban bban clabe bankaccount account acct cbu cvu rib nuban nrb rekening"),
	suffixes(bankAccountName, `kontonummer kontonr bankkonto bankrekening tilinumero számlaszám szamlaszam 银行账号
		银行账户 銀行帳號 口座番号 계좌번호 เลขที่บัญชี`),
	phrases(bankAccountName, `numero_cuenta numero_de_cuenta número_de_cuenta cuenta_bancaria numero_compte
		numero_de_compte numéro_de_compte compte_bancaire numero_conta número_da_conta conta_corrente conta_bancaria
		numero_conto conto_corrente numer_konta numer_rachunku nr_konta číslo_účtu cislo_uctu hesap_no hesap_numarası
		số_tài_khoản so_tai_khoan номер_счета номер_счёта расчетный_счет расчётный_счёт номер_рахунку رقم_الحساب
		מספר_חשבון खाता_संख्या`),

	suffixes(birthDateName, `birthday birthdate geburtsdatum geboortedatum nacimiento nascimento naissance nascita
		urodzenia narození födelsedatum fødselsdato syntymäaika рождения народження 生年月日 出生日期 생년월일`),
	wholeWords(birthDateName, "dob d.o.b birth born born_on bday birthtime"),
	phrases(birthDateName, "birth_date birth_dt doğum_tarihi dogum_tarihi tanggal_lahir ngày_sinh تاريخ_الميلاد"),

	suffixes(streetName, "street strtnm adrline strasse straße straat"),
	suffixes(maybeStreet, `addr adresse anschrift direccion dirección endereco endereço indirizzo ship_to deliver_to`),

	suffixes(personName, `surname forename maiden cardholder vorname nachname familienname geburtsname apellido
		apellidos prenom prénom cognome sobrenome voornaam achternaam nazwisko příjmení prijmeni priezvisko prezime
		priimek efternamn förnamn fornamn efternavn etternavn fornavn sukunimi etunimi vezetéknév keresztnév prenume
		soyad soyadı soyadi soyisim фамилия отчество прізвище επώνυμο 氏名 姓名 名前 名字 苗字 姓氏 이름 성명 นามสกุล उपनाम`),
	wholeWords(personName, `fname lname nameoncard name_on_card accountholder account_holder imie imię imiona фио піб
		姓`),
	phrases(personName, `nom_de_famille nom_complet nombre_completo nome_completo primer_nombre primeiro_nome
		nama_lengkap nama_depan nama_belakang họ_tên họ_và_tên ho_ten الاسم_الأول الاسم_الكامل اسم_العائلة שם_פרטי
		שם_משפחה`),
	wholeWords(cardName, "card pan cc"),
	suffixes(numberWord, "nummer numero número numéro numarası nro nº n°"),
	wholeWords(maybePerson, `nm fn sn cn first last given family holder recipient beneficiary customer patient contact
		nom nombre nome naam employee passenger guest applicant payer payee buyer person student signer attendee titular
		attention attn insured debtor namn navn nimi nume nama isim jméno jmeno имя ім'я όνομα الاسم नाम ชื่อ`),
	[]ending{
		{word: "number", role: numberWord, after: numberQualifiers},
		{word: "numbers", role: numberWord, after: numberQualifiers},
		{word: "num", role: numberWord, whole: true, after: numberQualifiers},
		{word: "no", role: numberWord, whole: true, after: numberQualifiers},
		{word: "nr", role: numberWord, whole: true, after: numberQualifiers},
		{word: "id", after: idQualifiers},
		{word: "identifier", after: idQualifiers},
		{word: "license", after: after(is(nationalIDName, "driver drivers driver's driving"))},
		{word: "licence", after: after(is(nationalIDName, "driver drivers driver's driving"))},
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
