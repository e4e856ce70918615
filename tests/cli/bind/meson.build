test('cli_bind', find_program('bind.sh'), args: yoke_command,
     env: 'cuda' in standins ? standins['cuda']['environment'] + {'HAS_STANDIN': '1'} : test_environment,
     depends: 'cuda' in standins ? standins['cuda']['libraries'] : [], timeout: 120)
