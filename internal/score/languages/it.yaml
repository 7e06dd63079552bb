words:
  common: il lo gli i uno di dei della delle degli nel nella sul per che è sono ho hanno io noi mio nostr* questo
    questa qualcosa niente tutto sempre mai molto più davvero favore grazie anticipo possibile presto bene male
    sbagliato risolv* aiuto richiest* rispost* chiamat* servizio creare creazione utent* ancora anche
  outcome: fallis* fallit* errore errori funzion* rotto restitu* rispond* succede accade ricev* otteng*
  condition: qualora soltanto senza dopo mentre oltre tranne
  sequence: prima poi quindi passaggi*
  contrast: aspett* previst* dovrebbe invece nonostante sebbene secondo ma però
  hedge: senza nessun* aspett* dovrebbe invece
  turn: ma però
phrases:
  timeout:
    - va|vanno|andata|andato in timeout
    - tempo ~ scaduto
    - non risponde $|più|mai|dopo|e|quando
    - nessuna|senza risposta
  no_connection:
    - connessione ~ rifiutata|reimpostata|interrotta|chiusa|persa|cade|resettata|interrompe
    - chiude|interrompe ~ connessione
    - errore di connessione
  server_error:
    - errore interno
    - errore del|di server
    - servizio non disponibile
  auth_failure:
    - non autorizzato|autenticato
    - accesso|permesso negato|vietato
    - errore|fallit* ~ autenticazione
    - autenticazione fallit*
    - token ~ scaduto|rifiutato
  third_party:
    - nostro|mio server|endpoint ~ restitu*|rispo*
  leaked_data:
    - di un altro cliente|utente
  lost_data:
    - perdita di dati
  lost_money:
    - addebit* ~ due volte
    - doppio addebito
