words:
  common: de het een en of van voor naar op aan zijn wordt werd heeft ik wij ons onze dit dat niet niets geen iets
    alles altijd heel erg zeer graag alstublieft bedankt belangrijk snel mogelijk goed slecht probleem verzoek
    aanmaken
  outcome: fout* mislukt* faalt werkt kapot geeft gebeurt krijg*
  condition: wanneer als indien zodra alleen met zonder bevat
  sequence: eerst daarna vervolgens stap stappen
  contrast: verwacht* hoewel ondanks volgens maar
  hedge: geen niet zonder verwacht*
  turn: maar
phrases:
  timeout:
    - geen antwoord|reactie
    - reageert niet
  no_connection:
    - verbinding ~ verbroken|geweigerd|gereset
  server_error:
    - serverfout
    - interne fout
  auth_failure:
    - toegang geweigerd
    - niet geautoriseerd
