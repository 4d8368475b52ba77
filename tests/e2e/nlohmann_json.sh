#!/usr/bin/env bash
# A C++ library in a system header is instrumented on request.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.cc <<'EOF'
#include <cstdlib>
#include <iostream>
#include <nlohmann/json.hpp>
int main(int argc, char **argv) {
  std::srand(argc > 1 ? std::atoi(argv[1]) : 0);
  nlohmann::json value;
  for (int i = std::rand() % 6; i >= 0; i--)
    value["key" + std::to_string(std::rand() % 50)] = {std::rand() % 1000, "text\n", nullptr, std::rand() % 2 == 0};
  std::cout << nlohmann::json::parse(value.dump(2)).dump() << "\n";
  try { std::cout << nlohmann::json::parse("[1,"); } catch (const std::exception &e) { std::cout << e.what() << "\n"; }
}
EOF
echo 'system-header = nlohmann' > tacit.conf
same_as_plain tacit-c++ -O1 a.cc
learn 12 ./subject
contains "$spec" 'type nlohmann::detail::lexer<'
contains "$spec" 'position.chars_read_total'
lacks "$spec" _M_
