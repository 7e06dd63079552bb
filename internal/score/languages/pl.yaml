words:
  common: w z na do od że się nie jest są był* oraz lub przez przy dla ten ta tego czy już jeszcze zawsze każd* wszystk*
    coś nic bardzo proszę dziękuj* ważn* pilne szybko jak naj* źle dobrze napraw* żądani* zapytani* odpowied* wywołani*
    serwer* usług* wewnętrzn* użytkownik* nasz*
  outcome: błąd błęd* działa zwraca* zwróci* występuj* kończy dostaj* otrzymuj*
  condition: gdy kiedy jeśli jeżeli tylko bez po przed zawiera* powyżej
  sequence: najpierw potem następnie krok kroki
  contrast: oczekiwa* powin* zamiast mimo chociaż ale
  hedge: bez zamiast oczekiwa*
phrases:
  timeout:
    - przekrocz* ~ czas*
    - brak odpowiedzi
  no_connection:
    - połączenie ~ zerwane|zresetowane|odrzucone|przerwane
  server_error:
    - błąd|błędem serwera|wewnętrzny*
  auth_failure:
    - brak uprawnień|autoryzacji
    - odmowa dostępu
