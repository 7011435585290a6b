---
dims:
  n: {min: 2}
inputs:
  square: f32[n, n]
  ids: i64[4]
  offsets: i64[2]
---
graph():
    %square = placeholder[target=square]
    %ids = placeholder[target=ids]
    %offsets = placeholder[target=offsets]
    %factors = call_function[target=aten.linalg_qr](args = (%square,))
    %table = call_function[target=operator.getitem](args = (%factors, 1))
    %bags = call_function[target=aten.embedding_bag](args = (%table, %ids, %offsets))
    %bag_of_each = call_function[target=operator.getitem](args = (%bags, 1))
    %column = call_function[target=aten.ones](args = ([3, 1],))
    %narrow_bags = call_function[target=aten.embedding_bag](args = (%column, %ids, %offsets))
    %narrow_bag_of_each = call_function[target=operator.getitem](args = (%narrow_bags, 1))
    %row = call_function[target=aten.ones](args = ([1, 3],))
    %turned = call_function[target=aten.t](args = (%row,))
    %turned_bags = call_function[target=aten.embedding_bag](args = (%turned, %ids, %offsets))
    %turned_bag_of_each = call_function[target=operator.getitem](args = (%turned_bags, 1))
    return (bag_of_each,)
# The fast kernel leaves that result empty, and runs only on dense rows.
# quiet
# at n=3: bag_of_each i64[?]; narrow_bag_of_each i64[?]; turned_bag_of_each i64[?]
