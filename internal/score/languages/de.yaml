words:
  common: der die das den dem des ein eine einen einem einer eines und oder ist sind war waren wird werden wurde
    wurden hat haben habe kann können muss es ich wir sie ihr ihre mein* unser* uns mir mich sich dies* zu zum zur im
    am auf aus von vom für über nicht nichts kein* etwas alles alle immer wieder noch auch sehr wirklich ganz einfach
    leider bitte dank* vielen voraus wichtig* dringend* schnell* bald möglich* gut schlecht falsch* richtig* problem*
    beheb* hilfe anfrage* antwort* aufruf* dienst intern* irgend* mehr man dass wie was schon kunden nutzer benutzer
    erstell* anleg* grüße freundlich* beim geht stimmt schief ärgerlich* kümmern weitere information* benötig* zeit
    hier so mal
  outcome: fehler* fehl fehlgeschlagen schlägt funktionier* kaputt liefert lieferte gibt kommt kam antwortet passiert
    tritt scheiter* klappt erhalte* bekomm* zurück
  condition: wenn falls sobald sofern nur mit ohne bei nach bevor während ab enthält enthalten außer aber
  sequence: zuerst dann danach anschließend schritt*
  contrast: erwart* sollte* statt anstatt obwohl trotz* laut dokument* aber jedoch
  hedge: kein* nicht ohne statt anstatt erwart* sollte* falls ob
  turn: aber sondern jedoch
phrases:
  timeout:
    - zeitüberschreitung*
    - in|im|mit|einen|einem|ein timeout
    - keine|keinerlei antwort
    - ohne ~ antwort
    - antwortet ~ nicht|nie $|mehr
    - hängt $|sich|endlos|ewig
  no_connection:
    - verbindungsabbr*|verbindungsfehler
    - verbindung ~ abgebrochen|zurückgesetzt|getrennt|verweigert|abgelehnt|unterbrochen|geschlossen
    - trennt|schließt|bricht ~ verbindung
    - verbindung bricht
    - nicht erreichbar
  server_error:
    - serverfehler*
    - intern* fehler*
    - server fehler
    - serverseitig* fehler*
    - serverproblem*
    - dienst ~ nicht verfügbar
  auth_failure:
    - zugriff ~ verweigert
    - nicht autorisiert|berechtigt|authentifiziert
    - keine berechtigung
    - authentifizierung*|anmeldung ~ fehl*
    - token|zugriffstoken|schlüssel ~ abgelaufen|ungültig|abgelehnt
  third_party:
    - unser*|mein* ~ server|endpunkt|endpoint|empfänger ~ liefert*|antwortet*|gab|gibt|mit
  leaked_data:
    - eines|einer anderen kunden|mandanten|nutzers|benutzers|kundin
    - datenleck
  lost_data:
    - datenverlust
  lost_money:
    - doppelt|zweimal ~ belastet|abgebucht|berechnet
