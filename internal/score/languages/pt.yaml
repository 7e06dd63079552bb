words:
  common: os as um uma uns umas e ou do da dos das na nas nos ao em pelo pela é são está estão foi há não eu nós meu
    minha nosso* nossa* seu sua isso isto algo tudo sempre muito mais obrigad* possível rápido bem ruim errado corrij*
    corrig* ajuda pedido requisição resposta* chamada* serviço criar usuário* já também deu
  outcome: falh* erro erros quebr* retorn* devolve* acontec* ocorre* receb* dá
  condition: quando se caso apenas somente só com sem após depois enquanto contém acima exceto
  sequence: primeiro depois seguida passo passos
  contrast: esperava* deveria* embora apesar mas porém
  hedge: sem nenhum esperava* deveria*
  turn: mas porém
phrases:
  timeout:
    - tempo ~ esgot*|excedido
    - esgot*|estour* ~ tempo
    - dá|deu|um timeout
    - não responde|respondeu $|mais|após|depois|em|e|quando
    - sem|nenhuma resposta
  no_connection:
    - conexão|ligação ~ recusada|redefinida|reiniciada|encerrada|fechada|cai|caiu|interrompida|perdida|resetada
    - encerra|fecha|derruba ~ conexão
    - erro de conexão
  server_error:
    - erro interno
    - erro de|do|no servidor
    - serviço indisponível
  auth_failure:
    - não autorizado|autenticado
    - acesso|permissão negad*|proibido
    - ^ proibido
    - erro|falha ~ autenticação
  third_party:
    - nosso|meu servidor|endpoint|receptor ~ retorn*|devolv*|respond*
  leaked_data:
    - de outro|outra cliente|usuário|empresa
  lost_data:
    - perda de dados
  lost_money:
    - cobr* ~ duas vezes
    - cobrança dupla|duplicada
