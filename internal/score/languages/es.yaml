words:
  common: el la los las un una unos unas y o de del al en por para que es son está están era fue ser hay ha he han se
    lo le me mi mis nos nuestr* su sus este esta esto eso algo nada todo todos siempre nunca muy más mucho muchas
    realmente favor gracias antemano importante* urgente* posible pronto bien mal malo problema* arregl* solucion*
    revis* ayuda solicitud* petición respuesta* llamada* servidor* servicio interno crear creado cuanto usuario*
    cliente* como pero ya también otra vez saludos necesit* información puede* tiene* hace* correctamente intent* sale
    salió va verdad
  outcome: falla* fallo* falló error* funciona* roto rota devuelv* devolvi* respond* ocurr* pasa sucede recib* obten*
    obtuve da
  condition: cuando si solo sólo solamente únicamente con sin tras después antes mientras contien* supera* excepto
  sequence: primero luego después entonces paso pasos
  contrast: esperaba* esperado debería* aunque pese según documenta* pero
  hedge: sin ningún esperaba* debería* lugar vez
  turn: pero sino
phrases:
  timeout:
    - tiempo de espera ~ agot*|excedido|superado
    - agot* ~ tiempo
    - da|dio|por|un timeout
    - no|nunca responde|respondió $|nunca|tras|después|en|y|cuando|al
    - sin|ninguna respuesta
    - queda|quedó colgad*
  no_connection:
    - conexión ~ rechazada|restablecida|reiniciada|cerrada|corta|cortó|cierra|cerró|interrump*|perdida|pierde|reinicia
    - corta|cortó|cierra|cerró|pierde|perdió ~ conexión
    - error de conexión
  server_error:
    - error|fallo interno
    - error|fallo|problema de|del|en ~ servidor
    - servicio no disponible
  auth_failure:
    - no autorizado|autenticado
    - acceso|permiso denegado|prohibido
    - ^ prohibido
    - error|fallo|falla ~ autenticación
    - token|credenciales ~ caducad*|expirad*|inválid*|rechazad*
  third_party:
    - nuestro|mi servidor|endpoint|receptor ~ devol*|devuel*|respond*
  leaked_data:
    - de otro|otra cliente|usuario|empresa|clienta|inquilino
  lost_data:
    - pérdida de datos
  lost_money:
    - cobr* ~ dos veces
    - doble cobro|cargo
    - cobro|cargo duplicado
