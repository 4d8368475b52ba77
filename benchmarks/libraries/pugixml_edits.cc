// Edits a document at random, and prints all that the interface shows of it.
#include <pugixml.hpp>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

constexpr size_t most = 2000;
constexpr int edits = 120;

void list(pugi::xml_node parent, std::vector<pugi::xml_node>& nodes) {
  for (pugi::xml_node node = parent.first_child(); node && nodes.size() < most;
       node = node.next_sibling()) {
    nodes.push_back(node);
    list(node, nodes);
  }
}

void print(pugi::xml_node node) {
  std::printf("%s %s %s %s %s", node.name(), node.parent().name(), node.previous_sibling().name(),
              node.last_child().name(), node.last_attribute().name());
  size_t count = 0;
  for (pugi::xml_attribute each = node.first_attribute(); each && ++count < most;
       each = each.next_attribute()) {
    std::printf(" %s<%s", each.name(), each.previous_attribute().name());
  }
  std::puts("");
}

void edit(pugi::xml_node node, pugi::xml_node other, const char* name) {
  pugi::xml_node parent = node.parent();
  pugi::xml_attribute attribute = node.first_attribute();
  for (int steps = std::rand() % 3; steps > 0 && attribute.next_attribute(); --steps) {
    attribute = attribute.next_attribute();
  }
  switch (std::rand() % 18) {
  case 0:
    node.append_child(name);
    break;
  case 1:
    node.prepend_child(name);
    break;
  case 2:
    parent.insert_child_after(name, node);
    break;
  case 3:
    parent.insert_child_before(name, node);
    break;
  case 4:
    node.append_move(other);
    break;
  case 5:
    node.prepend_move(other);
    break;
  case 6:
    parent.insert_move_after(other, node);
    break;
  case 7:
    parent.insert_move_before(other, node);
    break;
  case 8:
    node.append_copy(other.last_child());
    break;
  case 9:
    node.remove_child(node.last_child());
    break;
  case 10:
    node.remove_child(node.first_child());
    break;
  case 11:
    node.append_attribute(name);
    break;
  case 12:
    node.prepend_attribute(name);
    break;
  case 13:
    node.insert_attribute_after(name, attribute);
    break;
  case 14:
    node.insert_attribute_before(name, attribute);
    break;
  case 15:
    node.remove_attribute(attribute);
    break;
  case 16:
    node.append_buffer("<x p='1' q='2'><y/></x><z/>", 27);
    break;
  default:
    std::rand() % 2 == 0 ? other.last_child().remove_children() : node.remove_attributes();
  }
}

} // namespace

int main(int argc, char** argv) {
  std::srand(static_cast<unsigned>(std::atoi(argv[argc - 1])));
  pugi::xml_document first;
  first.load_string("<a i='1' j='2' k='3'><b l='4' m='5'><c/><d/>text<e/></b><f n='6'/></a><g/>");
  pugi::xml_document document = std::move(first);
  for (int i = 0; i < edits; ++i) {
    std::vector<pugi::xml_node> nodes;
    list(document, nodes);
    for (size_t each = 0; each < nodes.size() && i % 10 == 0; ++each) {
      print(nodes[each]);
    }
    const pugi::xml_node node = nodes.at(std::rand() % nodes.size());
    edit(node, nodes[std::rand() % nodes.size()], ("n" + std::to_string(i)).c_str());
  }
}
